// A recording's file is JSON Lines: a header, the events, and a last line that shows nothing was cut off.

export const FILE_EXTENSION = ".superstep";
export const FORMAT_VERSION = 2;
export const HEADER = { format: "superstep-recording", version: FORMAT_VERSION };
export const FOOTER = { type: "close" } as const;

export const CUT_OFF_NOTICE = "The recording is cut off. The supersteps that were written whole are shown.";
