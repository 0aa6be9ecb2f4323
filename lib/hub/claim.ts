// Terminating a worker as it writes would leave a temporary file behind. So the worker, to store a
// download, and its owner, to cancel it, must each take the same claim, which only one of them gets.
export type Claim = Int32Array;

export const newClaim = (): Claim => new Int32Array(new SharedArrayBuffer(4));

export const take = (claim: Claim): boolean => Atomics.exchange(claim, 0, 1) === 0;
