package dev.engram4j.internal.memory;

import dev.engram4j.CaptureFilter;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.MemoryScope;
import dev.engram4j.Role;
import dev.engram4j.internal.recall.Block;
import dev.engram4j.internal.support.Limits;
import dev.engram4j.internal.support.Quoting;
import dev.engram4j.internal.text.Salience;
import dev.engram4j.internal.text.Secrets;
import dev.engram4j.internal.text.ThinkTags;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;

/** What happens to text on its way in: limits, the application's filters, redaction and labels. */
public final class Capture {
  private final List<CaptureFilter> filters;
  private final List<UnaryOperator<String>> redactors = new ArrayList<>();

  public Capture(
      List<CaptureFilter> filters, boolean redactSecrets, List<UnaryOperator<String>> redactors) {
    this.filters = List.copyOf(filters);
    if (redactSecrets) {
      this.redactors.add(Secrets::redact);
    }
    this.redactors.addAll(redactors);
  }

  /** Returns text without the secrets in it. */
  public String redact(String text) {
    String redacted = text;
    for (UnaryOperator<String> redactor : redactors) {
      redacted = redactor.apply(redacted);
    }
    return redacted;
  }

  /** Returns a model's reply without its inline reasoning and an echo of the block. */
  public static String answerIn(String reply) {
    return Block.removeFrom(ThinkTags.strip(reply));
  }

  /** Returns the drafts that are to be stored, each with a kind and an importance. */
  List<EpisodeDraft> admit(MemoryScope scope, List<EpisodeDraft> drafts) {
    check(drafts);
    return drafts.stream()
        .map(draft -> draft.role() == Role.ASSISTANT ? draft.text(answerIn(draft.text())) : draft)
        .flatMap(draft -> filter(scope, draft).stream())
        .map(this::redact)
        .filter(draft -> !draft.text().isBlank())
        .map(Capture::label)
        .toList();
  }

  private static void check(List<EpisodeDraft> drafts) {
    Limits.atMost("write", drafts.size(), Limits.EPISODES_PER_WRITE, "episodes");
    long chars = 0;
    Set<String> ids = new HashSet<>();
    for (EpisodeDraft draft : drafts) {
      chars += draft.text().length();
      chars +=
          draft.metadata().entrySet().stream()
              .mapToLong(entry -> (long) entry.getKey().length() + entry.getValue().length())
              .sum();
      if (draft.id().isPresent() && !ids.add(draft.id().get())) {
        throw new IllegalArgumentException(
            "Two episodes of one write have the id " + Quoting.quote(draft.id().get()) + ".");
      }
    }
    Limits.atMost("write", chars, Limits.CHARS_PER_WRITE, "characters");
  }

  private Optional<EpisodeDraft> filter(MemoryScope scope, EpisodeDraft draft) {
    Optional<EpisodeDraft> kept = Optional.of(draft);
    for (CaptureFilter filter : filters) {
      kept = kept.flatMap(episode -> filter.filter(scope, episode));
    }
    return kept;
  }

  private EpisodeDraft redact(EpisodeDraft draft) {
    Map<String, String> metadata = new HashMap<>();
    draft
        .metadata()
        .forEach((key, value) -> metadata.put(key, Secrets.redactValue(key, value, this::redact)));
    // A placeholder can be longer than its secret, and must not push a text past the limit.
    return draft.text(Limits.clip(redact(draft.text()))).metadata(metadata);
  }

  private static EpisodeDraft label(EpisodeDraft draft) {
    Salience salience = Salience.of(draft.role(), draft.text());
    return draft
        .kind(draft.kind().orElse(salience.kind()))
        .importance(draft.importance().orElse(salience.importance()));
  }
}
