package dev.engram4j.internal.journal;

/**
 * Decides what to write, given the latest state. It runs again whenever another writer wins the
 * slot, so it must have no effect but on the change.
 */
@FunctionalInterface
public interface Plan<T> {
  /** Fills in the change, and returns what the caller gets once it is stored. */
  T decide(OwnerState state, CommitBuilder change);
}
