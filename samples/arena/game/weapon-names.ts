export const WEAPON_NAMES = ["rockets", "plasma", "chaingun", "railgun"] as const;
export type WeaponName = (typeof WEAPON_NAMES)[number];

export const CAUSES = [...WEAPON_NAMES, "barrel"] as const;
/** What dealt some damage. */
export type Cause = (typeof CAUSES)[number];
