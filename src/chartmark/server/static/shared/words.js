// Numbers and lists as a person would write them.

export const number = (value) => value.toLocaleString("en");

/** `count(2, "note")` is "2 notes". */
export const count = (value, one, many = `${one}s`) => `${number(value)} ${value === 1 ? one : many}`;

export const listed = (names) => new Intl.ListFormat("en-GB").format(names);

const moments = new Intl.DateTimeFormat("en-GB", { day: "numeric", month: "short", hour: "2-digit", minute: "2-digit" });

export const when = (time) => moments.format(new Date(time));
