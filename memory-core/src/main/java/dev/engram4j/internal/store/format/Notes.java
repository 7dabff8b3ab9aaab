package dev.engram4j.internal.store.format;

import dev.engram4j.MemoryScope;
import dev.engram4j.internal.text.Range;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * What a model made of one user's message. It is erased with that message, and whenever its text
 * changes.
 *
 * @param id the id of the message's episode
 * @param isComplete whether the sentences without a note were judged not worth one. That is not so
 *     if the model saw only a part of the message, or a part of its reply was unusable.
 */
public record Notes(long serial, String id, MemoryScope scope, List<Note> notes, boolean isComplete)
    implements MemoryEntry {
  /** Returns the quotes and cues, a line each. They are embedded, and never shown in this form. */
  @Override
  public String text() {
    return String.join("\n", notes.stream().flatMap(Notes::linesOf).toList());
  }

  /** Returns the cues, a line each. */
  public String cues() {
    return String.join("\n", notes.stream().flatMap(note -> note.cues().stream()).toList());
  }

  /** Returns, for each note, where its quote and then its cues stand in the {@link #text}. */
  public List<List<Range>> ranges() {
    List<List<Range>> all = new ArrayList<>();
    int start = 0;
    for (Note note : notes) {
      List<Range> own = new ArrayList<>();
      for (String line : linesOf(note).toList()) {
        own.add(new Range(start, start + line.length()));
        start += line.length() + 1;
      }
      all.add(own);
    }
    return all;
  }

  /** Returns the same notes on an episode, such as a copy of their own. */
  public Notes on(Episode episode, long newSerial) {
    return new Notes(newSerial, episode.id(), episode.scope(), notes, isComplete);
  }

  private static Stream<String> linesOf(Note note) {
    return Stream.concat(Stream.of(note.quote()), note.cues().stream());
  }
}
