/** Inside Legato an enum value goes by its bare name: 'HELD' for LEG_STATUS_HELD. */
export type Name<Enum> = Exclude<keyof Enum, 'UNSPECIFIED' | 'UNRECOGNIZED'>;

/** Makes the inverse of a generated enum object. It throws on a value that is unset, or newer than this version. */
export function namesOf<Enum extends Record<string, string>>(values: Enum): (value: Enum[keyof Enum]) => Name<Enum> {
  const names = new Map(Object.entries(values).map(([name, value]) => [value, name]));
  return (value) => {
    const name = names.get(value);
    if (name === undefined || name === 'UNSPECIFIED' || name === 'UNRECOGNIZED') {
      throw new RangeError(`${value} is not a value that this version knows`);
    }
    return name as Name<Enum>;
  };
}
