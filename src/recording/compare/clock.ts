// Tells a reading of the clock from a date that means something, such as the day of a flight.
import type { Recording } from "../recording";

const HOUR = 60 * 60 * 1000;
/** From noon of a date, this reaches every moment that has the date in some time zone. */
const NEAR_MILLISECONDS = 26 * HOUR;

const MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ");
const MONTH = `(?:${MONTHS.join("|")})[a-z]{0,6}\\.?`;
const WEEKDAY = "(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6},? )?";
const DAY = "\\d\\d?(?:st|nd|rd|th)?";
const TIME =
  "\\d\\d?:\\d\\d(?::\\d\\d(?:[.,]\\d+)?)?(?:\\s?[AP]M)?(?:Z|(?: ?(?:GMT|UTC))?[+-]\\d\\d:?\\d\\d| GMT| UTC)?";
const DATES = [
  "\\d{4}[-/]\\d\\d[-/]\\d\\d",
  "\\d\\d?[-/.]\\d\\d?[-/.]\\d{4}",
  // C's `ctime` puts the time before the year.
  `${MONTH}  ?${DAY},? (?:${TIME} )?\\d{4}`,
  `${DAY} ${MONTH},? \\d{4}`,
];
const MOMENT = new RegExp(`(?<![a-z\\d])${WEEKDAY}(${DATES.join("|")})(?:(?:T|,? | at )${TIME})?(?!\\d)`, "gi");
const TIME_OF_DAY = /(?<![\d:])(\d\d):(\d\d):\d\d(?:\.\d+)?(?![\d:])/g;
const EPOCH = /(?<![\d.])\d{10}(?:\d{3})?(?:\.\d+)?(?!\d)/g;
/** Any text that the patterns above match has this, which is far quicker to look for. */
const DIGITS = /\d{4}|\d:\d\d/;

/** When a recording's program began and when it last made a call. */
export function momentsOf({ runs, calls }: Recording): number[] {
  const first = runs[0]?.steps.flatMap(({ tasks }) => tasks).find((task) => task.startedAt);
  return [first, calls[0], calls.at(-1)].flatMap((part) => part?.startedAt ?? []);
}

export class Clock {
  /** Runs of one day read the same date, so there a date that differs was changed on purpose. */
  private readonly isOneDay: boolean;

  /** `moments` are when the runs that are compared took place, in milliseconds since 1970. */
  constructor(private readonly moments: number[]) {
    const days = moments.map((moment) => `${new Date(moment).toDateString()} ${new Date(moment).getUTCDate()}`);
    this.isOneDay = new Set(days).size <= 1;
  }

  /** Programs keep the time in seconds or in milliseconds. */
  isReading(number: number): boolean {
    return this.isNear(number) || this.isNear(number * 1000);
  }

  /** `text` with a fixed word in place of each reading. */
  mask(text: string): string {
    if (!DIGITS.test(text)) return text;
    return text
      .replace(MOMENT, (whole, date: string) => {
        const isNear = noonsOf(date).some((noon) => this.isNear(noon));
        if (!/\d:\d\d/.test(whole)) return isNear && !this.isOneDay ? "<date>" : whole;
        // Nobody writes down an appointment to the second.
        return isNear || /\d:\d\d:(?!00(?![.,]0*[1-9]))\d\d/.test(whole) ? "<time>" : whole;
      })
      .replace(TIME_OF_DAY, (whole, hours: string, minutes: string) =>
        this.isTimeOfRun(+hours * 60 + +minutes) ? "<time>" : whole,
      )
      .replace(EPOCH, (whole) => (this.isReading(Number(whole)) ? "<time>" : whole));
  }

  private isNear(time: number): boolean {
    return this.moments.some((moment) => Math.abs(time - moment) < NEAR_MILLISECONDS);
  }

  /** Whether a minute of the day is within an hour of a run, here or in UTC. */
  private isTimeOfRun(minute: number): boolean {
    return this.moments.some((moment) => {
      const date = new Date(moment);
      const utc = date.getUTCHours() * 60 + date.getUTCMinutes();
      return [utc, utc - date.getTimezoneOffset()].some((start) => (minute - start + 60 + 2 * 1440) % 1440 <= 120);
    });
  }
}

/** Noon of each day that `date` can mean: 3/4/2026 is in March or in April. */
function noonsOf(date: string): number[] {
  const numbers = date
    .replace(/\d+:[\d:.]+/, "")
    .match(/\d+/g)!
    .map(Number) as [number, number, number];
  const [first, second, third] = numbers;
  const month = MONTHS.findIndex((name) => date.toLowerCase().includes(name));
  if (month >= 0) return [Date.UTC(numbers.at(-1)!, month, first, 12)];
  if (first > 31) return [Date.UTC(first, second - 1, third, 12)];
  return [Date.UTC(third, first - 1, second, 12), Date.UTC(third, second - 1, first, 12)];
}
