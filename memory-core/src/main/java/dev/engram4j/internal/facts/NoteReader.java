package dev.engram4j.internal.facts;

import com.fasterxml.jackson.databind.JsonNode;
import dev.engram4j.Role;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.Names;
import dev.engram4j.internal.store.format.Note;
import dev.engram4j.internal.store.format.Notes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Reads the notes in one reply, which is not trusted: a note must quote a user's message, its size
 * is bounded, and it makes an instruction only of what the user has surely typed.
 */
final class NoteReader {
  /** A shorter quote is taken for a note only if it is all of that note. */
  static final int TELLING_LETTERS = 12;

  private record Cited(String id, Citation at, JsonNode item) {}

  private final ModelInput batch;
  private final UnaryOperator<String> redactor;
  private final List<Cited> found = new ArrayList<>();

  /** The letters of each note that may be outdated, with its id. */
  private final List<Map.Entry<String, String>> named = new ArrayList<>();

  private boolean isComplete;

  NoteReader(
      JsonNode items, ModelInput batch, Citation.Finder quotes, UnaryOperator<String> redactor) {
    this.batch = batch;
    this.redactor = redactor;
    isComplete = items.isArray() && items.size() <= ModelText.MOST_ITEMS;
    for (JsonNode item : ModelText.itemsOf(items).toList()) {
      quotes.find(item.path("quote").asText(""), 0).ifPresent(at -> add(at, item));
    }
    isComplete &= quotes.hasFoundAll();
    batch.earlier().forEach(one -> name(one.note().quote(), one.note().id()));
  }

  private void add(Citation at, JsonNode item) {
    if (at.range().length() > Note.QUOTE_CHARS
        || foundIn(at.source()).count() >= Note.MOST_IN_MESSAGE) {
      isComplete = false;
    } else if (found.stream().noneMatch(other -> other.at().equals(at))) {
      String id = Names.random();
      found.add(new Cited(id, at, item));
      name(at.text(), id);
    }
  }

  private void name(String quote, String id) {
    named.add(Map.entry(Citation.letters(quote), id));
  }

  /** Returns the notes on each user's message of the batch, as yet without serials. */
  List<Notes> notes() {
    return batch.episodes().stream()
        .filter(episode -> episode.role() == Role.USER)
        .map(this::notesOn)
        .toList();
  }

  private Notes notesOn(Episode message) {
    int instructing =
        foundIn(message)
            .filter(one -> one.item().path("instruction").asBoolean())
            .mapToInt(one -> one.at().range().length())
            .sum();
    List<Note> notes =
        foundIn(message)
            .sorted(Comparator.comparingInt(one -> one.at().range().start()))
            .map(one -> noteOf(one, instructing))
            .toList();
    return new Notes(
        0, message.id(), message.scope(), notes, isComplete && ModelInput.isWhole(message));
  }

  private Stream<Cited> foundIn(Episode message) {
    return found.stream().filter(one -> one.at().source().equals(message));
  }

  private Note noteOf(Cited one, int instructing) {
    JsonNode item = one.item();
    List<String> cues =
        ModelText.textsOf(item.path("cues"))
            .filter(cue -> cue.length() <= Note.CUE_CHARS)
            .map(redactor)
            .filter(cue -> !cue.isBlank() && cue.length() <= Note.CUE_CHARS)
            .distinct()
            .limit(Note.MOST_CUES)
            .toList();
    List<String> conflicts =
        ModelText.textsOf(item.path("outdates"))
            .flatMap(this::idsOf)
            .filter(id -> !id.equals(one.id()))
            .distinct()
            .limit(Note.MOST_CONFLICTS)
            .toList();
    Optional<Boolean> isPrivate =
        Optional.of(item.path("private").asText())
            .filter(flag -> flag.matches("(?i)true|yes|1|false|no|0"))
            .map(flag -> flag.matches("(?i)true|yes|1"));
    boolean instructs = item.path("instruction").asBoolean() && one.at().isSurelyTyped(instructing);
    return new Note(one.id(), one.at().text(), cues, conflicts, isPrivate, instructs);
  }

  /** Models shorten and lengthen the quotes that they repeat. */
  private Stream<String> idsOf(String quote) {
    String wanted = Citation.letters(quote);
    return named.stream()
        .filter(note -> holds(note.getKey(), wanted) || holds(wanted, note.getKey()))
        .map(Map.Entry::getValue);
  }

  private static boolean holds(String whole, String part) {
    return whole.equals(part) || (part.length() >= TELLING_LETTERS && whole.contains(part));
  }
}
