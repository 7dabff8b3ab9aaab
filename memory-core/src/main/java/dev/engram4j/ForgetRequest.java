package dev.engram4j;

import java.time.Instant;

/**
 * A user's request to forget, and what came of it. Immutable; only the library implements this
 * interface.
 */
public interface ForgetRequest {
  /** What came of a request. */
  enum Outcome {
    /** What it covers is kept from the model, and can be brought back. */
    WITHHELD,
    /** What it covers is erased for good, or is about to be. */
    ERASED,
    /** Nothing has changed. The model was told to ask whether this is meant, and a yes does it. */
    UNCONFIRMED,
    /** Nothing has changed yet. It is carried out when its turn is stored. */
    PENDING,
    /** Nothing that the user has said matches it. */
    NO_MATCH,
    /** The user has taken their last request back, and what that covered is recalled again. */
    UNDONE
  }

  /** Returns the id of the turn that made it, for {@link Engram#undoForgetRequest}. */
  String id();

  Instant time();

  Outcome outcome();

  /**
   * Returns what it took or would take. In a later listing, what is erased by then is missing. For
   * one that is unconfirmed, this reads the store.
   */
  Forgetting covered();
}
