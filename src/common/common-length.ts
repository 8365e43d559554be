/** How far, up to `most`, two texts agree. Comparing blocks is far quicker than comparing characters. */
export function commonLength(most: number, agree: (from: number, to: number) => boolean): number {
  let length = 0;
  for (let size = 1 << 20; size >= 1; size >>= 2)
    while (length + size <= most && agree(length, length + size)) length += size;
  return length;
}
