package dev.engram4j;

import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * The facts that one scope sees: those of its agent, and those recorded under no agent. Methods
 * that take a key address one subject, the owner unless {@link #about} names another.
 *
 * <p>A {@linkplain KeyDefinition#locked locked} key takes only values whose origin is the
 * application, as it is by default, and that rest on no episode. Writing any other throws {@code
 * IllegalArgumentException}.
 *
 * <p>Keys, subjects and values are compared without regard to letter case. Writes are durable when
 * they return, and repeating one changes nothing. Reads use no embedding. Every read and write can
 * fail as those of {@link Engram} do. Only the library implements this interface.
 */
public interface Facts {
  /**
   * Returns these facts with another subject, such as {@code "sister"} or a project's name.
   *
   * @throws IllegalArgumentException if the subject is blank or longer than 1,024 characters
   */
  Facts about(String subject);

  /** Returns a read-only view of what was true at a past moment. */
  Facts asOf(Instant time);

  /**
   * Makes this the key's only value. Any other becomes history, and passes on its pin.
   *
   * @throws IllegalArgumentException if {@link FactDraft#of} refuses the key or value, or the owner
   *     would pass 1,000,000 memories
   * @throws IllegalStateException if this is a view of the past, from {@link #asOf}
   */
  default SemanticFact put(String key, String value) {
    return put(FactDraft.of(key, value));
  }

  /**
   * Like {@link #put(String, String)}, with details.
   *
   * @throws IllegalArgumentException if the fact starts in the future or rests on an episode that
   *     this scope does not see, or the owner would pass 1,000,000 memories
   * @throws IllegalStateException if this is a view of the past, from {@link #asOf}
   */
  SemanticFact put(FactDraft fact);

  /**
   * Adds a value to those that the key holds.
   *
   * @throws IllegalArgumentException if {@link FactDraft#of} refuses the key or value, or the owner
   *     would pass 1,000,000 memories
   * @throws IllegalStateException if this is a view of the past, from {@link #asOf}
   */
  default SemanticFact add(String key, String value) {
    return add(FactDraft.of(key, value));
  }

  /**
   * Like {@link #add(String, String)}, with details.
   *
   * @throws IllegalArgumentException if the fact starts in the future or rests on an episode that
   *     this scope does not see, or the owner would pass 1,000,000 memories
   * @throws IllegalStateException if this is a view of the past, from {@link #asOf}
   */
  SemanticFact add(FactDraft fact);

  /**
   * Returns the key's current value; if it holds several, the one stated last.
   *
   * @throws IllegalArgumentException if the key is blank or longer than 1,024 characters
   */
  Optional<SemanticFact> get(String key);

  /**
   * Returns all of the key's current values, oldest first.
   *
   * @throws IllegalArgumentException if the key is blank or longer than 1,024 characters
   */
  List<SemanticFact> getAll(String key);

  /** Returns the current facts, by subject and key: of all subjects, unless one was named. */
  List<SemanticFact> list();

  /** Like {@link #list}, with the facts that have ended too. */
  List<SemanticFact> history();

  /**
   * Returns every value that the key has held, oldest first.
   *
   * @throws IllegalArgumentException if the key is blank or longer than 1,024 characters
   */
  List<SemanticFact> history(String key);

  /** Returns the fact with this id, current or not. */
  Optional<SemanticFact> byId(String id);

  /**
   * Ends all of the key's values, keeping them as history, and returns how many there were.
   *
   * @throws IllegalArgumentException if the key is blank or longer than 1,024 characters
   * @throws IllegalStateException if this is a view of the past, from {@link #asOf}
   */
  int retract(String key);

  /**
   * Ends one value, keeping it as history, and returns whether the key held it.
   *
   * @throws IllegalArgumentException if the key is blank or longer than 1,024 characters
   * @throws IllegalStateException if this is a view of the past, from {@link #asOf}
   */
  boolean retract(String key, String value);

  /**
   * Supersedes one current fact with another value, leaving the key's other values alone.
   *
   * @throws IllegalArgumentException if no current fact has this id, or the new value is one that
   *     {@code put} refuses
   * @throws IllegalStateException if this is a view of the past, from {@link #asOf}
   */
  SemanticFact correct(String id, String value);

  /**
   * Like {@link #correct(String, String)}, with details. Key and subject stay those of the fact.
   *
   * @throws IllegalArgumentException if no current fact has this id, or the new value is one that
   *     {@code put} refuses
   * @throws IllegalStateException if this is a view of the past, from {@link #asOf}
   */
  SemanticFact correct(String id, FactDraft replacement);

  /**
   * Sets whether a current fact is offered on every turn.
   *
   * @throws IllegalArgumentException if no current fact has this id
   * @throws IllegalStateException if this is a view of the past, from {@link #asOf}
   */
  SemanticFact pin(String id, boolean pinned);

  /**
   * Returns whether only the application may change this key: it is declared as {@linkplain
   * KeyDefinition#locked locked} or, if it is not declared, was last written by a process where it
   * is.
   *
   * @throws IllegalArgumentException if the key is blank or longer than 1,024 characters
   */
  boolean isLocked(String key);

  /** Returns the episodes that a fact rests on, oldest first, and then the one that ended it. */
  List<EpisodicEntry> lineage(String id);
}
