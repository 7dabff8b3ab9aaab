package dev.engram4j;

import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * The facts that one scope sees: those of its agent, and those recorded under no agent. Methods
 * that take a key address one subject, the owner unless {@link #about} names another.
 *
 * <p>Keys, subjects and values are compared without regard to letter case. Writes are durable when
 * they return, and repeating one changes nothing. Reads use no embedding. Only the library
 * implements this interface.
 */
public interface Facts {
  /** Returns these facts with another subject, such as {@code "sister"} or a project's name. */
  Facts about(String subject);

  /** Returns a read-only view of what was true at a past moment. */
  Facts asOf(Instant time);

  /** Makes this the key's only value. Any other becomes history. */
  SemanticFact put(String key, String value);

  /** Like {@link #put(String, String)}, with details. */
  SemanticFact put(FactDraft fact);

  /** Adds a value to those that the key holds. */
  SemanticFact add(String key, String value);

  /** Like {@link #add(String, String)}, with details. */
  SemanticFact add(FactDraft fact);

  /** Returns the key's current value; if it holds several, the one stated last. */
  Optional<SemanticFact> get(String key);

  /** Returns all of the key's current values, oldest first. */
  List<SemanticFact> getAll(String key);

  /** Returns the current facts, by subject and key: of all subjects, unless one was named. */
  List<SemanticFact> list();

  /** Like {@link #list}, with the facts that have ended too. */
  List<SemanticFact> history();

  /** Returns every value that the key has held, oldest first. */
  List<SemanticFact> history(String key);

  /** Returns the fact with this id, current or not. */
  Optional<SemanticFact> byId(String id);

  /** Ends all of the key's values, keeping them as history, and returns how many there were. */
  int retract(String key);

  /** Ends one value, keeping it as history, and returns whether the key held it. */
  boolean retract(String key, String value);

  /**
   * Supersedes one current fact with another value, leaving the key's other values alone.
   *
   * @throws IllegalArgumentException if no current fact has this id
   */
  SemanticFact correct(String id, String value);

  /**
   * Like {@link #correct(String, String)}, with details. Key and subject stay those of the fact.
   *
   * @throws IllegalArgumentException if no current fact has this id
   */
  SemanticFact correct(String id, FactDraft replacement);

  /**
   * Sets whether a current fact is offered on every turn.
   *
   * @throws IllegalArgumentException if no current fact has this id
   */
  SemanticFact pin(String id, boolean pinned);

  /** Returns the episodes that a fact rests on, oldest first, and then the one that ended it. */
  List<EpisodicEntry> lineage(String id);
}
