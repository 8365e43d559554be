/** The value that `share` of `samples` do not exceed. */
export function percentile(samples: number[], share: number): number {
  return samples.toSorted((a, b) => a - b)[Math.ceil(samples.length * share) - 1] ?? NaN;
}

export function median(samples: number[]): number {
  return percentile(samples, 0.5);
}

/** The wall time of `work`, in milliseconds. */
export async function time(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Prints a figure, beside the `most` that it may be where it has a target. A miss fails the run. */
export function report(label: string, value: number, unit: string, most?: number): void {
  const figure = `${value.toFixed(value < 10 ? 2 : 0)} ${unit}`;
  const missed = most !== undefined && !(value <= most);
  const target = most === undefined ? "" : `target ${most} ${unit}${missed ? ", MISSED" : ""}`;
  console.log(`${label.padEnd(68)} ${figure.padStart(10)}  ${target}`.trimEnd());
  if (missed) process.exitCode = 1;
}
