package dev.engram4j.internal.facts;

import dev.engram4j.FactDraft;
import dev.engram4j.MemoryScope;
import dev.engram4j.SemanticFact;
import dev.engram4j.SemanticFact.Origin;
import dev.engram4j.internal.store.format.FactChange;
import dev.engram4j.internal.store.format.FactChange.Operation;
import dev.engram4j.internal.store.format.Names;
import dev.engram4j.internal.text.Secrets;
import java.time.Instant;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Makes fact changes, filling in what a draft leaves open. */
public final class FactChanges {
  private static final double USUAL_IMPORTANCE = 0.5;

  private FactChanges() {}

  /** Where and when something was said, and where it will be stored. */
  public record Occasion(
      long serial,
      long place,
      MemoryScope scope,
      Instant saidAt,
      Instant recordedAt,
      @Nullable String episodeId) {}

  /** Returns the fact change of a draft, with its value and sentence redacted. */
  public static FactChange of(
      Operation action,
      FactDraft draft,
      Origin usualOrigin,
      Occasion occasion,
      UnaryOperator<String> redactor) {
    String given = draft.subject().orElse(SemanticFact.USER).strip();
    String subject = FactKey.normal(given).equals(SemanticFact.USER) ? SemanticFact.USER : given;
    String key = FactKey.normalKey(draft.key());
    String value = Secrets.redactValue(key, draft.value(), redactor);
    // A sentence that was written around a secret value may show it in a way that no rule spots.
    String text =
        draft
            .text()
            .map(sentence -> redactor.apply(sentence.replace(draft.value(), value)))
            .orElseGet(() -> sentence(subject, key, value));
    Origin origin = draft.origin().orElse(usualOrigin);
    return new FactChange(
        occasion.serial(),
        occasion.place(),
        "f-" + Names.random(),
        occasion.scope(),
        action,
        subject,
        key,
        value,
        text,
        origin,
        occasion.saidAt(),
        draft.validFrom().filter(occasion.saidAt()::isAfter).orElse(occasion.saidAt()),
        occasion.recordedAt(),
        draft.expiresAt().orElse(null),
        draft.confidence().orElse(usualConfidence(origin)),
        draft.importance().orElse(USUAL_IMPORTANCE),
        draft.isPinned(),
        false,
        occasion.episodeId(),
        draft.source().orElse(null));
  }

  /** Returns a fact change that ends, pins or unpins a fact. */
  public static FactChange about(Fact fact, Operation action, Occasion occasion) {
    return of(
        action,
        FactDraft.of(fact.key(), fact.value()).subject(fact.subject()),
        Origin.APPLICATION,
        occasion,
        UnaryOperator.identity());
  }

  private static String sentence(String subject, String key, String value) {
    String whose = subject.equals(SemanticFact.USER) ? "The user" : subject;
    return whose + "'s " + key.replace('_', ' ') + ": " + value;
  }

  private static double usualConfidence(Origin origin) {
    return switch (origin) {
      case APPLICATION -> 1.0;
      case STATED -> 0.8;
      case INFERRED -> 0.6;
    };
  }
}
