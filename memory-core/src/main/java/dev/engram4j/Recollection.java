package dev.engram4j;

import java.util.List;
import java.util.Optional;

/** What a recall found, within its budget. Immutable; only the library implements it. */
public interface Recollection {
  /** Returns the current facts that bear on the query, best first. */
  List<SemanticFact> facts();

  /** Returns the episodes that bear on the query, best first. */
  List<EpisodicEntry> episodes();

  /** Returns the facts and then the episodes, each with the reasons for its score. */
  List<Hit> hits();

  /**
   * Returns the statements in the block, best first: sentences in which a user told something about
   * themselves or said how to answer, and the later words on other memories. A hit's {@link
   * Hit#passage passage} is the statement, verbatim, and its {@link Hit#memory memory} the episode
   * that it is from. That episode is in {@link #episodes} only if it was also found as a whole.
   */
  List<Hit> statements();

  /**
   * Returns the block for a model to read, or an empty string if nothing was found. It is labelled
   * as data, and no stored text can close it. Its wording may improve in any release.
   */
  String asPrompt();

  /** Returns the size of the block in tokens. */
  int tokens();

  /** Returns what came of the message as a request to forget, if it is or may be one. */
  Optional<ForgetRequest> forgetRequest();

  /** Returns whether nothing was found. */
  default boolean isEmpty() {
    return hits().isEmpty() && statements().isEmpty();
  }
}
