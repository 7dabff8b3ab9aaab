package dev.engram4j.internal.erase;

import dev.engram4j.MemoryScope;
import dev.engram4j.Role;
import dev.engram4j.SemanticFact;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.FactChange;
import dev.engram4j.internal.store.format.Names;
import dev.engram4j.internal.store.format.Withholding;
import dev.engram4j.internal.support.Scopes;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Who makes a request to forget, and so what it can reach: what the same speaker said before it,
 * under every agent.
 *
 * @param within a further bound on that
 */
public record Asker(
    MemoryScope scope,
    Optional<String> speaker,
    String turnId,
    Instant time,
    Predicate<Episode> within) {
  private static final String IMPORT = "i-";

  /**
   * Returns the asker of a message that is being answered, which follows all that is stored, except
   * an earlier attempt at the same turn.
   */
  public static Asker now(MemoryScope scope, Optional<String> speaker, String turnId, Instant now) {
    return new Asker(
        scope,
        speaker,
        turnId,
        now,
        other -> !(other.turnId().equals(turnId) && other.scope().agent().equals(scope.agent())));
  }

  /**
   * Returns the asker of a message of an earlier time. If imported, it reaches its import alone.
   */
  public static Asker at(MemoryScope scope, Optional<String> speaker, String turnId, Instant time) {
    String prefix =
        turnId.startsWith(IMPORT) ? turnId.substring(0, turnId.lastIndexOf('-') + 1) : "";
    return new Asker(
        scope,
        speaker,
        turnId,
        time,
        other -> !other.time().isAfter(time) && other.turnId().startsWith(prefix));
  }

  /** Returns what the ids of a new import's turns start with. */
  public static String newImport() {
    return IMPORT + Names.random() + "-";
  }

  static boolean isImported(Episode episode) {
    return episode.turnId().startsWith(IMPORT) || episode.source().orElse("").startsWith("import:");
  }

  boolean isImport() {
    return turnId.startsWith(IMPORT);
  }

  Asker and(Predicate<Episode> bound) {
    return new Asker(scope, speaker, turnId, time, within.and(bound));
  }

  boolean reaches(Episode episode, OwnerState state) {
    if (!within.test(episode) || !reaches(episode.scope())) {
      return false;
    }
    if (speaker.isEmpty() && !isInSharedSpace()) {
      return true;
    }
    Optional<String> author =
        Stream.concat(Stream.of(episode), state.said().turn(episode.turnId()).stream())
            .filter(one -> one.role() == Role.USER)
            .findFirst()
            .flatMap(Episode::speaker);
    return author.equals(speaker) || (!isInSharedSpace() && author.isEmpty());
  }

  /** The application's own facts are out of reach, and a tool's have no speaker. */
  boolean reaches(FactChange fact, OwnerState state) {
    if (fact.origin() == SemanticFact.Origin.APPLICATION) {
      return false;
    }
    return Optional.ofNullable(fact.episodeId())
        .flatMap(state.episodes()::byId)
        .map(source -> reaches(source, state))
        .orElse(
            reaches(fact.scope())
                && !isInSharedSpace()
                && !isImport()
                && !fact.saidAt().isAfter(time));
  }

  /** A plain id in another service may be another person's. */
  boolean reaches(MemoryScope place) {
    return !Scopes.isUnnamed(scope)
        || place.agent().equals(scope.agent())
        || !(Scopes.isInService(place) || Scopes.isInService(scope));
  }

  boolean isInSharedSpace() {
    return scope.ownerKind() == MemoryScope.OwnerKind.SHARED;
  }

  long fingerprint(String of) {
    return Names.fingerprint(speaker.orElse(""), of);
  }

  long ofConversation() {
    return fingerprint(scope.conversation().orElse(""));
  }

  /** Starts the selection of what a message of this asker withholds. */
  Selection hiding(String message) {
    return Selection.hiddenBy(
        new Withholding(
            0,
            "w-" + Names.random(),
            scope.owner(),
            turnId,
            time,
            ofConversation(),
            fingerprint(message),
            Set.of(),
            Set.of()));
  }
}
