package dev.engram4j.internal.facts;

import com.fasterxml.jackson.databind.JsonNode;
import dev.engram4j.EpisodicEntry;
import dev.engram4j.FactDraft;
import dev.engram4j.SemanticFact;
import dev.engram4j.internal.text.ParsedMessage;
import dev.engram4j.internal.text.Words;
import dev.engram4j.spi.FactProposal;
import dev.engram4j.spi.FactProposal.Action;
import java.time.Instant;
import java.time.LocalDate;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Reads the facts in a reply. One is kept only if it quotes a user's message, so that neither the
 * model's invention nor the assistant's words pass.
 */
final class FactReader {
  static final int NAME_CHARS = 100;
  static final int SENTENCE_CHARS = 500;

  private static final String NAME = "name";

  /** The keys that matter to every answer. */
  private static final Set<String> VITAL = Set.of(NAME, "allergy");

  private FactReader() {}

  static List<FactProposal> read(JsonNode items, Citation.Finder quotes, List<SemanticFact> known) {
    List<FactProposal> proposals = new ArrayList<>();
    Set<String> ofStrangers = new HashSet<>();
    boolean isNamed =
        known.stream()
            .anyMatch(fact -> fact.subject().equals(SemanticFact.USER) && fact.key().equals(NAME));
    for (JsonNode item : ModelText.itemsOf(items).toList()) {
      Citation at =
          quotes.find(item.path("quote").asText(""), item.path("message").asInt()).orElse(null);
      FactProposal proposal = at == null ? null : proposal(item, at).orElse(null);
      if (at != null && proposal != null) {
        boolean names = isVital(proposal.fact()) && proposal.fact().key().equals(NAME);
        proposals.add(proposal);
        if (names && isNamed && !mayRename(at, proposal.fact(), known)) {
          ofStrangers.add(at.source().id());
        }
        isNamed |= names;
      }
    }
    proposals.removeIf(one -> ofStrangers.containsAll(one.fact().episodeIds()));
    return proposals;
  }

  /** Another name with no word of change, in what may be a letter, is taken for a stranger's. */
  private static boolean mayRename(Citation at, FactDraft name, List<SemanticFact> known) {
    return known.stream()
            .anyMatch(fact -> fact.key().equals(NAME) && Words.mentions(name.value(), fact.value()))
        || at.isSurelyTyped(at.range().length())
        || ParsedMessage.of(at.source().text()).tellsOfChange(at.range().start(), true);
  }

  static boolean isVital(FactDraft fact) {
    return VITAL.contains(fact.key()) && fact.subject().equals(Optional.of(SemanticFact.USER));
  }

  private static Optional<FactProposal> proposal(JsonNode item, Citation at) {
    EpisodicEntry source = at.source();
    Optional<String> key = field(item, "key", NAME_CHARS);
    Optional<String> value = field(item, "value", SENTENCE_CHARS);
    Optional<Action> action = action(item);
    if (key.isEmpty() || value.isEmpty() || action.isEmpty()) {
      return Optional.empty();
    }

    boolean inferred = item.path("inferred").asBoolean();
    FactDraft fact =
        FactDraft.of(key.get(), value.get())
            .subject(field(item, "subject", NAME_CHARS).orElse(SemanticFact.USER))
            .origin(inferred ? SemanticFact.Origin.INFERRED : SemanticFact.Origin.STATED)
            .episodeIds(List.of(source.id()));
    fact = field(item, "text", SENTENCE_CHARS).map(fact::text).orElse(fact);
    fact =
        startOfDay(item, "since", 0, source)
            .filter(source.time()::isAfter)
            .map(fact::validFrom)
            .orElse(fact);
    fact = startOfDay(item, "until", 1, source).map(fact::expiresAt).orElse(fact);
    double importance = item.path("importance").asDouble(-1);
    if (importance >= 0 && importance <= 1) {
      fact = fact.importance(importance);
    }
    // A pinned fact comes with every message, so a pasted page must not be able to plant any it
    // likes.
    boolean pinned =
        !inferred
            && (isVital(fact)
                || (item.path("pinned").asBoolean() && at.isSurelyTyped(at.range().length())));
    return Optional.of(FactProposal.of(action.get(), pinned ? fact.pinned() : fact));
  }

  private static Optional<Action> action(JsonNode item) {
    String name = item.path("action").asText("add");
    return Stream.of(Action.values()).filter(a -> a.name().equalsIgnoreCase(name)).findAny();
  }

  private static Optional<String> field(JsonNode item, String name, int limit) {
    return Optional.of(item.path(name).asText("").strip())
        .filter(text -> !text.isEmpty() && text.length() <= limit);
  }

  private static Optional<Instant> startOfDay(
      JsonNode item, String name, int daysLater, EpisodicEntry source) {
    try {
      return field(item, name, "yyyy-mm-dd".length())
          .map(LocalDate::parse)
          .filter(day -> day.getYear() > 1 && day.getYear() < 9999)
          .map(day -> day.plusDays(daysLater).atStartOfDay(source.zone()).toInstant());
    } catch (DateTimeParseException e) {
      return Optional.empty(); // A fact is still worth having without its date.
    }
  }
}
