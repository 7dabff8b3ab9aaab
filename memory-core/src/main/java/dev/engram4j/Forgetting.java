package dev.engram4j;

import java.util.List;

/**
 * Exactly what would go, with all its copies, for a user to confirm or to narrow. Immutable; only
 * the library implements this interface.
 */
public interface Forgetting {
  /** What stands in a text in place of a forgotten value. */
  String PLACEHOLDER = "[forgotten]";

  /** Returns the facts that go, current or not. It is empty for an unknown id. */
  List<SemanticFact> facts();

  /** Returns the episodes that go or are masked, as they are now, oldest first. */
  List<EpisodicEntry> episodes();

  /** Returns the text that an episode would be left with, which is empty if it goes whole. */
  String remainderOf(EpisodicEntry episode);

  /**
   * Returns this without one of its facts or episodes, which then stays as it is.
   *
   * @throws IllegalArgumentException if none of them has the id
   */
  Forgetting keeping(String id);

  /**
   * Erases exactly this for good, and nothing that was said since.
   *
   * @throws IllegalStateException if one of the episodes has been corrected or masked since
   */
  Tally erase();
}
