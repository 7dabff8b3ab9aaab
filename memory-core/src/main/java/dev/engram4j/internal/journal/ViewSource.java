package dev.engram4j.internal.journal;

/** Where a journal's hot view comes from: the store, or else the heap. */
sealed interface ViewSource permits JournalReader, OfflineView {

  /** Returns the view as it stands. */
  HotView view();

  /** Reads what is new, and returns the view that has it. */
  HotView fetch();

  /** Returns whether the journal has been read to its end once. */
  boolean isLoaded();

  /** Is called before the view is given what no read of the store has returned. */
  void beforeChange();

  /** Is called once the view has a commit of this instance's own. */
  void afterAppend(HotView view);
}
