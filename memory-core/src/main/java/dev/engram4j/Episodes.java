package dev.engram4j;

import java.util.Optional;

/**
 * The episodes that one scope sees: those of its agent, and those recorded under no agent. Listing
 * also keeps to the scope's conversation and topic, where it has them. Every method can fail as
 * those of {@link Engram} do. Only the library implements this interface.
 */
public interface Episodes {
  /** Returns the episode with this id. */
  Optional<EpisodicEntry> byId(String id);

  /**
   * Returns whether an episode is kept from recall because the user asked in a chat to forget it,
   * or is part of that request's turn. It is still listed and exported.
   */
  boolean isWithheld(String id);

  /**
   * Returns up to {@code limit} episodes, at most 1,000, starting with the last one recorded.
   *
   * @throws IllegalArgumentException if the limit is not from 1 to 1,000
   */
  Slice<EpisodicEntry> list(int limit);

  /**
   * Returns the page that follows the one whose {@link Slice#next} is this cursor. Writes and
   * erasures leave a cursor valid.
   *
   * @throws IllegalArgumentException if the limit is not from 1 to 1,000, or the cursor is
   *     malformed
   */
  Slice<EpisodicEntry> list(int limit, String cursor);

  /** Returns how many episodes a listing holds. */
  int count();

  /**
   * Replaces an episode's text. It keeps its id and time; the old text is erased, with the facts
   * that rested on it alone and its exchange in the window. An episode that was recorded
   * {@linkplain EpisodeDraft#withoutFacts without facts} stays so.
   *
   * @throws IllegalArgumentException if no episode has this id, or the new text is blank, too long
   *     or dropped by a capture filter
   */
  default EpisodicEntry correct(String id, String text) {
    return correct(id, EpisodeDraft.user(text));
  }

  /**
   * Like {@link #correct(String, String)}, and also replaces the kind, importance, source and
   * metadata where the draft sets them. Id, role, speaker and time stay those of the episode.
   *
   * @throws IllegalArgumentException if no episode has this id, or the new text is blank, too long
   *     or dropped by a capture filter
   */
  EpisodicEntry correct(String id, EpisodeDraft replacement);

  /** Returns the turn with this id, if any of its episodes remain. */
  Optional<Turn> turn(String id);

  /** Returns the listing's latest turn, which is the one that "edit" or "regenerate" retracts. */
  Optional<Turn> lastTurn();
}
