/** What a rope is cut from: an array or a string. */
interface Sliceable<Piece> {
  length: number;
  slice(start: number, end: number): Piece;
}

interface Leaf<Piece> {
  height: 0;
  length: number;
  source: Sliceable<Piece>;
  offset: number;
}

interface Branch<Piece> {
  height: number;
  length: number;
  left: Rope<Piece>;
  right: Rope<Piece>;
}

/**
 * A sequence as an immutable, balanced (AVL) tree of pieces. Cutting and joining share all but a few nodes with their
 * operands, and nothing recurses deeper than the logarithm of the number of pieces.
 */
export type Rope<Piece> = Leaf<Piece> | Branch<Piece>;

export function leaf<Piece>(source: Sliceable<Piece>, start = 0, end = source.length): Rope<Piece> {
  return { height: 0, length: end - start, source, offset: start };
}

/** The part from `start` up to `end`, both within the rope. */
export function cut<Piece>(rope: Rope<Piece>, start: number, end: number): Rope<Piece> {
  if (start === 0 && end === rope.length) return rope;
  if ("source" in rope) return leaf(rope.source, rope.offset + start, rope.offset + end);
  const middle = rope.left.length;
  if (end <= middle) return cut(rope.left, start, end);
  if (start >= middle) return cut(rope.right, start - middle, end - middle);
  return join(cut(rope.left, start, middle), cut(rope.right, 0, end - middle));
}

export function join<Piece>(left: Rope<Piece>, right: Rope<Piece>): Rope<Piece> {
  if (left.length === 0) return right;
  if (right.length === 0) return left;
  if ("left" in left && left.height > right.height + 1) return balanced(left.left, join(left.right, right));
  if ("left" in right && right.height > left.height + 1) return balanced(join(left, right.left), right.right);
  return branch(left, right);
}

/** The pieces that make up the part from `start` up to `end`, in order. */
export function pieces<Piece>(rope: Rope<Piece>, start: number, end: number, found: Piece[] = []): Piece[] {
  const [from, to] = [Math.max(start, 0), Math.min(end, rope.length)];
  if (from >= to) return found;
  if ("source" in rope) {
    found.push(rope.source.slice(rope.offset + from, rope.offset + to));
    return found;
  }
  pieces(rope.left, from, to, found);
  return pieces(rope.right, from - rope.left.length, to - rope.left.length, found);
}

/** Joins two ropes whose heights differ by two at most. */
function balanced<Piece>(left: Rope<Piece>, right: Rope<Piece>): Rope<Piece> {
  if ("left" in left && left.height > right.height + 1) {
    const { left: outer, right: inner } = left;
    return "left" in inner && inner.height > outer.height
      ? branch(branch(outer, inner.left), branch(inner.right, right))
      : branch(outer, branch(inner, right));
  }
  if ("left" in right && right.height > left.height + 1) {
    const { left: inner, right: outer } = right;
    return "left" in inner && inner.height > outer.height
      ? branch(branch(left, inner.left), branch(inner.right, outer))
      : branch(branch(left, inner), outer);
  }
  return branch(left, right);
}

function branch<Piece>(left: Rope<Piece>, right: Rope<Piece>): Rope<Piece> {
  return { height: Math.max(left.height, right.height) + 1, length: left.length + right.length, left, right };
}
