export function duration(milliseconds: number): string {
  if (milliseconds < 1) return "<1 ms";
  return milliseconds < 999.5 ? `${Math.round(milliseconds)} ms` : `${(milliseconds / 1000).toFixed(1)} s`;
}

/** The start of a UUID is enough to tell it from others. */
export function shortId(id: string): string {
  return id.replace(/(?<=[\da-f]{8})(-[\da-f]{4}){3}-[\da-f]{12}/, "…");
}

/** Short enough for a row: 421, 12.3K, 1.2M. */
export function compact(count: number): string {
  return count.toLocaleString("en", { notation: "compact", maximumFractionDigits: 1 });
}
