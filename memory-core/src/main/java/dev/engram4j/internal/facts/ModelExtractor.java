package dev.engram4j.internal.facts;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.engram4j.KeyDefinition;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.support.Resources;
import dev.engram4j.spi.LanguageModel;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Has a chat model propose facts and take notes, in any language and in one call. */
public final class ModelExtractor {
  private final LanguageModel model;
  private final UnaryOperator<String> redactor;
  private final String forNews;
  private final String forHistory;

  /** Takes the application's keys, and its further instructions, which may be empty. */
  public ModelExtractor(
      LanguageModel model,
      List<KeyDefinition> keys,
      String further,
      UnaryOperator<String> redactor) {
    this.model = model;
    this.redactor = redactor;
    String added = further.isEmpty() ? "" : "The application adds:\n" + further + "\n";
    String declared = keys.isEmpty() ? "" : prompt("keys") + describe(keys) + "\n\n";
    String common = prompt("reading") + prompt("facts") + declared + prompt("notes");
    forNews = common + added;
    forHistory = common + prompt("history") + added;
  }

  /**
   * Returns the facts and the notes of messages that are new.
   *
   * @throws IllegalStateException if the reply is empty, cut off or of another form
   */
  public Findings read(ModelInput batch) {
    return ask(forNews, batch);
  }

  /**
   * Returns the notes of past messages, and of their facts only the user's name and allergies. Read
   * newest first, any other might have ended since, unseen.
   */
  public Findings readHistory(ModelInput batch) {
    Findings all = ask(forHistory, batch);
    return new Findings(
        all.facts().stream().filter(found -> FactReader.isVital(found.fact())).toList(),
        all.notes(),
        List.of(),
        all.isSound());
  }

  private Findings ask(String instructions, ModelInput batch) {
    JsonNode reply =
        ModelText.arraysIn(model.complete(instructions, batch.toJson()).text(), "facts", "notes");
    var quotes = new Citation.Finder(batch.episodes());
    return new Findings(
        FactReader.read(reply.path("facts"), quotes, batch.known()),
        new NoteReader(reply.path("notes"), batch, quotes, redactor).notes(),
        forgotten(reply, batch),
        quotes.hasFoundAll());
  }

  /**
   * Finds the quotes of "forget" among the earlier notes and the messages. The last is the request,
   * so nothing goes if that is pasted. Nor do the words from which this reply draws an allergy.
   */
  private static List<Map.Entry<Episode, String>> forgotten(JsonNode reply, ModelInput batch) {
    List<String> quotes = ModelText.textsOf(reply.path("forget")).toList();
    if (quotes.isEmpty()) {
      return List.of();
    }
    var finder =
        new Citation.Finder(
            Stream.concat(
                    batch.earlier().stream().map(ModelInput.Noted::source),
                    batch.episodes().stream())
                .distinct()
                .toList());
    if (finder.find(quotes.get(quotes.size() - 1), 0).isEmpty() && finder.hasFoundAll()) {
      return List.of();
    }
    List<Citation> allergies =
        ModelText.itemsOf(reply.path("facts"))
            .filter(fact -> fact.path("key").asText().startsWith("allerg"))
            .flatMap(fact -> finder.findAll(fact.path("quote").asText()))
            .toList();
    return quotes.stream()
        .flatMap(finder::findAll)
        .filter(at -> allergies.stream().noneMatch(at::overlaps))
        .map(at -> Map.entry(at.source(), at.text()))
        .toList();
  }

  private static String prompt(String part) {
    return Resources.text(ModelExtractor.class, part + "-prompt.txt") + "\n";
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
}
