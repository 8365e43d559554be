/** A slot holds three keys and then the value plus one, so that a zero marks it as free. */
const SLOT = 4;

/**
 * A map from three 32-bit integers to a natural number. Planning is mostly look-ups in these, and a `Map` is several
 * times slower because it boxes a key that large.
 */
export class TripleMap {
  private slots = new Int32Array(64 * SLOT);
  private size = 0;

  get(a: number, b: number, c: number): number | undefined {
    const stored = this.slots[this.find(a, b, c) + 3]!;
    return stored === 0 ? undefined : stored - 1;
  }

  /** The keys must be new. */
  add(a: number, b: number, c: number, value: number): void {
    if (++this.size * 2 * SLOT > this.slots.length) this.grow();
    this.store(a, b, c, value + 1);
  }

  private find(a: number, b: number, c: number): number {
    const { slots } = this;
    const hash = Math.imul(Math.imul(Math.imul(a, 0x9e3779b1) + b, 0x85ebca6b) + c, 0xc2b2ae35);
    for (let at = ((hash >>> 8) * SLOT) & (slots.length - 1); ; at = (at + SLOT) & (slots.length - 1)) {
      if (slots[at + 3] === 0 || (slots[at] === a && slots[at + 1] === b && slots[at + 2] === c)) return at;
    }
  }

  private store(a: number, b: number, c: number, stored: number): void {
    const at = this.find(a, b, c);
    this.slots[at] = a;
    this.slots[at + 1] = b;
    this.slots[at + 2] = c;
    this.slots[at + 3] = stored;
  }

  private grow(): void {
    const old = this.slots;
    this.slots = new Int32Array(old.length * 2);
    for (let at = 0; at < old.length; at += SLOT) {
      if (old[at + 3] !== 0) this.store(old[at]!, old[at + 1]!, old[at + 2]!, old[at + 3]!);
    }
  }
}
