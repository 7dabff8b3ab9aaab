package dev.engram4j.internal.recall;

import dev.engram4j.Recollection;

/** One recall, over one owner or several; not built yet. Not thread-safe. */
public final class Recall {
  /** Analyses the question. No lock is held. */
  public Recall(Question question) {}

  /** Ranks one owner's memories, under its read lock, and keeps no reference to the index. */
  public void search(Corpus corpus) {}

  /** Fills the budget with the best of what was searched. No lock is held. */
  public Recollection finish() {
    throw new UnsupportedOperationException("not built yet");
  }
}
