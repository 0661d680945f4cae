// Each of these gives back what it gets. A name that no asset has does not compile.
import type { Animation, Atlas, Frame, Group, Key, Keys } from "../public/packed/assets";

export const key = <Kind extends keyof Keys>(_kind: Kind, name: Key<Kind>): string => name;
export const frame = <Of extends Atlas>(atlas: Of, name: Frame<Of>): [string, string] => [atlas, name];
export const animation = (name: Animation): string => name;
export const group = (name: Group): string => name;
