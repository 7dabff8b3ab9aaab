package dev.engram4j.internal.facts;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.engram4j.EpisodicEntry;
import dev.engram4j.FactDraft;
import dev.engram4j.KeyDefinition;
import dev.engram4j.Role;
import dev.engram4j.SemanticFact;
import dev.engram4j.internal.support.Clip;
import dev.engram4j.internal.support.Resources;
import dev.engram4j.spi.FactExtractor;
import dev.engram4j.spi.FactProposal;
import dev.engram4j.spi.FactProposal.Action;
import dev.engram4j.spi.LanguageModel;
import java.text.Normalizer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;

/**
 * Has a chat model propose facts, in any language. A proposal is kept only if it quotes the user's
 * message that it cites, so that neither the model's invention nor the assistant's words pass.
 */
public final class ModelExtractor implements FactExtractor {
  private static final String INSTRUCTIONS =
      Resources.text(ModelExtractor.class, "extraction-prompt.txt");
  private static final String KEYS = Resources.text(ModelExtractor.class, "keys-prompt.txt");
  private static final Pattern NOT_WORDS = Pattern.compile("[^\\p{L}\\p{N}]+");
  private static final Comparator<SemanticFact> IMPORTANT_FIRST =
      comparing(SemanticFact::importance).thenComparing(SemanticFact::time).reversed();
  private static final int INPUT_CHARS = 24_000;
  private static final int USER_CHARS = 4_000;
  private static final int ANSWER_CHARS = 400;
  private static final int MOST_KNOWN = 60;
  private static final int MOST_PROPOSALS = 100;
  private static final int NAME_CHARS = 100;
  private static final int SENTENCE_CHARS = 500;

  private final LanguageModel model;
  private final String instructions;

  /** Takes the application's keys, and its further instructions, which may be empty. */
  public ModelExtractor(LanguageModel model, List<KeyDefinition> keys, String further) {
    this.model = model;
    this.instructions =
        INSTRUCTIONS
            + (keys.isEmpty() ? "" : "\n" + KEYS + describe(keys) + "\n")
            + (further.isEmpty() ? "" : "\nThe application adds:\n" + further + "\n");
  }

  private static String describe(List<KeyDefinition> keys) {
    ArrayNode list = JsonNodeFactory.instance.arrayNode();
    for (KeyDefinition key : keys) {
      ObjectNode item = list.addObject().put("key", FactKey.normalKey(key.name()));
      key.description().ifPresent(description -> item.put("description", description));
      item.put("values", key.hasManyValues() ? "many" : "one");
      if (key.isLocked()) {
        item.put("locked", true);
      }
    }
    return list.toString();
  }

  @Override
  public List<FactProposal> extract(List<EpisodicEntry> episodes, List<SemanticFact> known) {
    List<FactProposal> proposals = new ArrayList<>();
    int from = 0;
    int chars = 0;
    for (int at = 0; at < episodes.size(); at++) {
      int size = shown(episodes.get(at)).length() + NAME_CHARS;
      if (chars + size > INPUT_CHARS) {
        proposals.addAll(ask(episodes.subList(from, at), known));
        from = at;
        chars = 0;
      }
      chars += size;
    }
    proposals.addAll(ask(episodes.subList(from, episodes.size()), known));
    return proposals;
  }

  private List<FactProposal> ask(List<EpisodicEntry> episodes, List<SemanticFact> known) {
    if (episodes.stream().noneMatch(e -> e.role() == Role.USER && !e.text().isBlank())) {
      return List.of();
    }
    String reply = model.complete(instructions, input(episodes, known)).text();
    return StreamSupport.stream(ModelText.arrayIn(reply, "facts").spliterator(), false)
        .flatMap(
            item -> sourceOf(item, episodes).flatMap(source -> proposal(item, source)).stream())
        .limit(MOST_PROPOSALS)
        .toList();
  }

  /** Returns the input as JSON, in which no message can pass for an instruction or for another. */
  private static String input(List<EpisodicEntry> episodes, List<SemanticFact> known) {
    ObjectNode input = JsonNodeFactory.instance.objectNode();
    ArrayNode facts = input.putArray("known");
    for (SemanticFact fact : related(known, episodes)) {
      facts
          .addObject()
          .put("subject", Clip.ends(fact.subject(), NAME_CHARS))
          .put("key", Clip.ends(fact.key(), NAME_CHARS))
          .put("value", Clip.ends(fact.value(), SENTENCE_CHARS));
    }
    ArrayNode messages = input.putArray("messages");
    for (int at = 0; at < episodes.size(); at++) {
      EpisodicEntry episode = episodes.get(at);
      if (episode.role() == Role.USER || episode.role() == Role.ASSISTANT) {
        messages.addObject().put("n", at + 1).setAll(ModelText.message(episode, shown(episode)));
      }
    }
    return input.toString();
  }

  /**
   * Chooses the known facts to show the model: first those that the messages mention, then the most
   * important, since "I moved to Rome" replaces a town that it does not mention.
   */
  private static List<SemanticFact> related(
      List<SemanticFact> known, List<EpisodicEntry> episodes) {
    String said = episodes.stream().map(episode -> letters(shown(episode))).collect(joining(" "));
    Predicate<SemanticFact> isNamed =
        fact -> said.contains(letters(fact.value())) || said.contains(letters(fact.key()));
    List<SemanticFact> ranked = known.stream().sorted(IMPORTANT_FIRST).toList();
    return Stream.concat(ranked.stream().filter(isNamed), ranked.stream().filter(isNamed.negate()))
        .limit(MOST_KNOWN)
        .toList();
  }

  private static String shown(EpisodicEntry episode) {
    return Clip.ends(episode.text(), episode.role() == Role.USER ? USER_CHARS : ANSWER_CHARS);
  }

  /**
   * Finds the user's message that contains a proposal's quotation. Models often cite the wrong
   * message number, so that only breaks ties; by default the latest match wins.
   */
  private static Optional<EpisodicEntry> sourceOf(JsonNode item, List<EpisodicEntry> episodes) {
    String quote = letters(item.path("quote").asText(""));
    EpisodicEntry source = null;
    for (int at = 0; at < episodes.size() && quote.length() > 1; at++) {
      EpisodicEntry episode = episodes.get(at);
      if (episode.role() == Role.USER && letters(shown(episode)).contains(quote)) {
        source = episode;
        if (item.path("message").asInt() == at + 1) {
          break;
        }
      }
    }
    return Optional.ofNullable(source);
  }

  private static String letters(String text) {
    String plain = Normalizer.normalize(text, Normalizer.Form.NFKC).toLowerCase(Locale.ROOT);
    return NOT_WORDS.matcher(plain).replaceAll("");
  }

  private static Optional<FactProposal> proposal(JsonNode item, EpisodicEntry source) {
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
    boolean pinned = item.path("pinned").asBoolean() && !inferred;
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
