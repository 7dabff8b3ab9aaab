package dev.engram4j.internal.erase;

/** What becomes of a {@link Selection}. */
public enum Fate {
  /** Erased as the library's own housekeeping, which no turn need know of. */
  TIDY,
  /** Erased for its age. */
  EXPIRE,
  /** Erased because somebody asked. Its turns under way are stopped, and imports pass it over. */
  ERASE,
  /**
   * Erased as though never said: what it ended holds again, and the same words said earlier stay.
   */
  UNSAY,
  /** Withheld, which can be undone. */
  HIDE;

  boolean revivesFacts() {
    return this == TIDY || this == UNSAY;
  }

  boolean isAsked() {
    return this != TIDY && this != EXPIRE;
  }
}
