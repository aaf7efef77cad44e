// The page's rules can match the host, and only an !important from inside outranks them all.
// There is no rem, which the page's font size would scale.
export const STYLES = `
:host { all: initial !important; display: contents !important; }
:host::before, :host::after { display: none !important; }
* { box-sizing: border-box; scrollbar-width: thin; }
[hidden] { display: none !important; }

.panel {
  --ground: #141821; --raised: #1d2330; --line: #2b3345; --ink: #dde3ee; --faint: #8e99b0; --accent: #62aefc;
  display: flex; flex-direction: column; height: 100%; min-height: 320px; margin: 0; padding: 0; overflow: hidden;
  border: 1px solid var(--line); border-radius: 10px; background: var(--ground); color: var(--ink);
  color-scheme: dark; direction: ltr; font: 12px/1.5 system-ui, sans-serif; font-variant-numeric: tabular-nums;
  cursor: default; -webkit-user-select: none; user-select: none;
}
.overlay {
  --left: calc(100vw - 572px); --top: 12px;
  position: fixed; z-index: 2147483647;
  inset: clamp(0px, var(--top), 100vh - 44px) auto auto clamp(0px, var(--left), 100vw - 120px);
  width: 560px; min-width: 320px; max-width: 100vw; height: 480px; min-height: 200px; max-height: calc(100vh - 24px);
  box-shadow: 0 10px 36px #0007; resize: both;
}
.overlay > header { cursor: move; touch-action: none; }
.folded { height: auto !important; min-height: 0; resize: none; }
.folded > .body { display: none; }

.view, .grid { display: flex; flex: 1; flex-direction: column; min-height: 0; }
.bar { display: flex; flex: none; gap: 8px; align-items: center; padding: 8px 12px; white-space: nowrap; }
.bar > .rest { flex: 1; min-width: 0; overflow: hidden; text-overflow: ellipsis; }
.bar > b { max-width: 50%; overflow: hidden; text-overflow: ellipsis; }
header { background: var(--raised); }
header > b { flex: none; color: var(--accent); font-size: 13px; }
.playback { border-top: 1px solid var(--line); background: var(--raised); }
.count, .faint, .hint, .pager, .axis, .top { color: var(--faint); }
.bad { color: #ff8c8c; }
.code { font-family: ui-monospace, Menlo, Consolas, monospace; font-size: 11px; }
.selectable { cursor: text; -webkit-user-select: text; user-select: text; }
.hint { margin: 0; padding: 12px; }
.invitation { margin: auto; padding: 56px 48px; border: 2px dashed var(--line); border-radius: 14px; color: var(--faint); font-size: 15px; }
.alert { flex: none; max-height: 96px; margin: 0; padding: 8px 12px; overflow: auto; background: #42310f; color: #ffd98a; overflow-wrap: anywhere; }

button, select, input[type="search"] {
  height: 24px; padding: 0 8px; border: 1px solid #384259; border-radius: 6px; background: #252d3d; color: inherit; font: inherit;
}
button:enabled:hover, select:hover { border-color: var(--accent); cursor: pointer; }
button:disabled { opacity: 0.4; }
select { max-width: 40%; }
input { flex: 1; min-width: 0; accent-color: var(--accent); }
input[type="search"] { background: var(--ground); }
:focus-visible { outline: 2px solid var(--accent); outline-offset: -2px; }
.play { width: 56px; }
.recording { border-color: #ff6b6b; background: #5a1f26; }

nav { display: flex; flex: none; padding: 0 4px; overflow-x: auto; border-bottom: 1px solid var(--line); background: var(--raised); }
nav button { height: 28px; border: 0; border-radius: 0; background: none; color: var(--faint); }
nav button:hover { color: var(--ink); }
nav [aria-selected="true"] { box-shadow: inset 0 -2px var(--accent); color: var(--ink); }

.scroller { flex: 1; overflow: auto; overscroll-behavior: contain; }
table { width: 100%; border-spacing: 0; }
th, td { padding: 3px 6px; overflow: hidden; text-align: left; text-overflow: ellipsis; white-space: pre; }
th:first-child, td:first-child { padding-left: 12px; }
th:last-child, td:last-child { padding-right: 12px; }
th { position: sticky; top: 0; border-bottom: 1px solid var(--line); background: var(--ground); color: var(--faint); font: 11px/1.5 system-ui, sans-serif; }
th.code { font-family: system-ui, sans-serif; }
td { border-bottom: 1px solid #1c2230; vertical-align: baseline; }
table .number { text-align: right; }
table .name { max-width: 150px; }
table .rest { width: 100%; max-width: 0; }
td.whole { overflow-wrap: break-word; white-space: pre-wrap; }
td.selectable { overflow-wrap: anywhere; white-space: pre-wrap; }
tr[tabindex]:hover { background: var(--raised); cursor: pointer; }
tr.picked, tr.picked:hover { background: #1f3552; }
td.swatch::before { content: ""; display: inline-block; width: 9px; height: 9px; border-radius: 2px; background: var(--tone); }
.pager { display: flex; gap: 6px; align-items: center; padding: 5px 12px; border-top: 1px solid var(--line); }
.pager span { flex: 1; }
.detail { display: flex; flex: none; flex-direction: column; max-height: 55%; border-top: 1px solid var(--accent); }
.detail .bar { padding-block: 5px; background: var(--raised); }
.detail .grid, .detail .scroller { flex: auto; }
.detail thead { display: none; }
.calls { flex: none; max-height: 30%; margin: 0; padding: 8px 12px; overflow: auto; border-top: 1px solid var(--line); list-style: none; }
.calls:empty { display: none; }

.chart { flex: none; margin: 8px 12px; }
figcaption, .axis { display: flex; justify-content: space-between; }
.plot { position: relative; height: 120px; margin: 4px 0 2px; border-block: 1px solid var(--line); background: linear-gradient(var(--line) 0 0) center / 100% 1px no-repeat; }
svg { display: block; width: 100%; height: 100%; }
path { fill: var(--tone); }
.top { position: absolute; top: 2px; left: 0; padding: 0 4px; border-radius: 3px; background: var(--ground); }
.top, .axis { font-size: 10px; }
.color-0 { --tone: #62aefc; }
.color-1 { --tone: #f5a85b; }
.color-2 { --tone: #5fd0a5; }
.color-3 { --tone: #f47b95; }
.color-4 { --tone: #b294fb; }
.color-5 { --tone: #e6d566; }
.color-6 { --tone: #58d3e6; }
.color-7 { --tone: #c79b84; }
.color-rest { --tone: #4a556e; }
`;
