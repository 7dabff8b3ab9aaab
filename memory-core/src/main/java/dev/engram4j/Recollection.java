package dev.engram4j;

import java.util.List;

/** What a recall found, within its budget. Immutable; only the library implements it. */
public interface Recollection {
  /** Returns the current facts that bear on the query, best first. */
  List<SemanticFact> facts();

  /** Returns the episodes that bear on the query, best first. */
  List<EpisodicEntry> episodes();

  /** Returns the facts and then the episodes, each with the reasons for its score. */
  List<Hit> hits();

  /**
   * Returns the block for a model to read, or an empty string if nothing was found. It is labelled
   * as data, and no stored text can close it. Its wording may improve in any release.
   */
  String asPrompt();

  /** Returns the size of the block in tokens. */
  int tokens();

  /** Returns whether nothing was found. */
  default boolean isEmpty() {
    return hits().isEmpty();
  }
}
