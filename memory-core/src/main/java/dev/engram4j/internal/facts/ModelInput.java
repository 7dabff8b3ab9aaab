package dev.engram4j.internal.facts;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.engram4j.Role;
import dev.engram4j.SemanticFact;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.Note;
import dev.engram4j.internal.support.Clip;
import java.time.LocalDate;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * What one call of the model reads.
 *
 * @param episodes users' messages in order, with their answers and the application's events
 * @param known the current facts
 * @param earlier notes already taken, which these messages may outdate
 */
public record ModelInput(List<Episode> episodes, List<SemanticFact> known, List<Noted> earlier) {
  /** A note, and the message that it was taken on. */
  public record Noted(Note note, Episode source) {}

  private static final Comparator<SemanticFact> IMPORTANT_FIRST =
      comparing(SemanticFact::importance).thenComparing(SemanticFact::time).reversed();

  private static final int USER_CHARS = 4_000;
  private static final int OTHER_CHARS = 400;
  private static final int MOST_KNOWN = 60;

  /** Returns as much of an episode as the model is shown. */
  public static String shown(Episode episode) {
    return Clip.ends(episode.text(), episode.role() == Role.USER ? USER_CHARS : OTHER_CHARS);
  }

  static boolean isWhole(Episode message) {
    return message.text().length() <= USER_CHARS;
  }

  /** Returns the input as JSON, in which no message can pass for an instruction or for another. */
  String toJson() {
    ObjectNode input = JsonNodeFactory.instance.objectNode();
    ArrayNode facts = input.putArray("known");
    for (SemanticFact fact : related()) {
      facts
          .addObject()
          .put("subject", Clip.ends(fact.subject(), FactReader.NAME_CHARS))
          .put("key", Clip.ends(fact.key(), FactReader.NAME_CHARS))
          .put("value", Clip.ends(fact.value(), FactReader.SENTENCE_CHARS));
    }
    ArrayNode notes = input.putArray("notes");
    for (Noted one : earlier) {
      Episode source = one.source();
      ObjectNode note =
          notes
              .addObject()
              .put("day", LocalDate.ofInstant(source.time(), source.zone()).toString());
      source
          .speaker()
          .ifPresent(name -> note.put("speaker", Clip.head(name, FactReader.NAME_CHARS)));
      note.put("quote", one.note().quote());
    }
    ArrayNode messages = input.putArray("messages");
    for (int at = 0; at < episodes.size(); at++) {
      Episode episode = episodes.get(at);
      messages.addObject().put("n", at + 1).setAll(ModelText.message(episode, shown(episode)));
    }
    return input.toString();
  }

  /**
   * Chooses the known facts to show the model: first those that the messages mention, then the most
   * important, since "I moved to Rome" replaces a town that it does not mention.
   */
  private List<SemanticFact> related() {
    String said =
        episodes.stream().map(ModelInput::shown).map(Citation::letters).collect(joining(" "));
    Predicate<SemanticFact> isNamed =
        fact -> Stream.of(fact.value(), fact.key()).map(Citation::letters).anyMatch(said::contains);
    List<SemanticFact> ranked = known.stream().sorted(IMPORTANT_FIRST).toList();
    return Stream.concat(ranked.stream().filter(isNamed), ranked.stream().filter(isNamed.negate()))
        .limit(MOST_KNOWN)
        .toList();
  }
}
