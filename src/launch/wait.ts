/** Whether `promise` settles in time. No timer is left behind to keep the process alive. */
export function settlesWithin(promise: Promise<unknown>, milliseconds: number): Promise<boolean> {
  return new Promise((resolve) => {
    // Timers fire before I/O is read, so after a busy spell what has already arrived gets its turn first.
    const timer = setTimeout(() => setImmediate(resolve, false), milliseconds);
    const settled = (): void => {
      clearTimeout(timer);
      resolve(true);
    };
    promise.then(settled, settled);
  });
}
