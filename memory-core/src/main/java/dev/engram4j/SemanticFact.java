package dev.engram4j;

import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * What is, or was, true: one value of a subject's key.
 *
 * <p>A key belongs to an owner, an agent and a subject. It holds one value, like {@code email}, or
 * many, like {@code allergy}. A value that has ended stays as history and is never recalled.
 */
public interface SemanticFact extends MemoryItem {
  /** The subject of facts about the owner. */
  String USER = "user";

  /** Whether a fact holds, and if not, why. */
  enum Status {
    /** It holds. */
    CURRENT,
    /** Another value took its place. */
    SUPERSEDED,
    /** It was withdrawn. */
    RETRACTED,
    /** Its expiry has passed. */
    EXPIRED
  }

  /** How a fact is known. */
  enum Origin {
    /** The user said so. */
    STATED,
    /** A model concluded it. */
    INFERRED,
    /** The application set it. */
    APPLICATION
  }

  /** Returns whom or what the fact is about: {@link #USER}, or a name such as {@code sister}. */
  String subject();

  /** Returns the key, in lower case with underscores for spaces. */
  String key();

  /** Returns the value. */
  String value();

  /** Returns whether the fact held at the moment it was read for. */
  Status status();

  /** Returns how the fact is known. */
  Origin origin();

  /** Returns when the fact became true. */
  Instant validFrom();

  /** Returns when it ended or will expire, if it has an end. */
  Optional<Instant> validUntil();

  /** Returns when the library learned it. */
  Instant recordedAt();

  /** Returns the confidence, from 0 to 1. It rises with each conversation that repeats the fact. */
  double confidence();

  /** Returns whether the fact is offered on every turn, whatever the question. */
  boolean isPinned();

  /** Returns the ids of the episodes that it rests on, oldest first. */
  List<String> episodeIds();

  /** Returns what first wrote it, such as an extractor or an MCP client. */
  Optional<String> source();
}
