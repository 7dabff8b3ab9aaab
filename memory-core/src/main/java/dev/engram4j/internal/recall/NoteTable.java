package dev.engram4j.internal.recall;

import dev.engram4j.internal.embed.Vectors;
import dev.engram4j.internal.store.format.Note;
import dev.engram4j.internal.store.format.Notes;
import dev.engram4j.internal.text.Words;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Which rows of a {@link StatementTable} are notes, on which docs, and which are in conflict. */
final class NoteTable {
  private static final int MESSAGE_BYTES = 200;
  private static final int NOTE_BYTES = 200;

  /** The notes on one message. */
  static final class Taken {
    final int doc;
    final Notes notes;

    /** A row for each of the notes, in their order. */
    final List<Row> noted;

    /** Those rows and the message's other sentences, in the order of its text. */
    final List<Row> all;

    @Nullable Vectors vectors;

    Taken(int doc, Notes notes, List<Row> noted, List<Row> others) {
      this.doc = doc;
      this.notes = notes;
      this.noted = noted;
      this.all =
          Stream.concat(noted.stream(), others.stream())
              .sorted(Comparator.comparingInt(row -> row.range().start()))
              .toList();
    }
  }

  /** The terms of each quote and its cues, by the number of its row. */
  final Postings postings = new Postings();

  private final Map<Integer, Taken> byDoc = new HashMap<>();
  private final Map<Long, Taken> bySerial = new HashMap<>();
  private final Map<String, Row> byId = new HashMap<>();

  /** For a note's id, those of the notes in conflict with it, whichever named the other. */
  private final Map<String, List<String>> conflicts = new HashMap<>();

  void add(Taken taken) {
    byDoc.put(taken.doc, taken);
    bySerial.put(taken.notes.serial(), taken);
    for (int n = 0; n < taken.noted.size(); n++) {
      Note note = taken.notes.notes().get(n);
      Row row = taken.noted.get(n);
      byId.put(note.id(), row);
      Words.termsOf(note.lines()).forEach(term -> postings.add(term, row.number()));
      for (String other : note.conflicts()) {
        conflicts.computeIfAbsent(note.id(), first -> new ArrayList<>(1)).add(other);
        conflicts.computeIfAbsent(other, first -> new ArrayList<>(1)).add(note.id());
      }
    }
  }

  /** Removes the notes with a serial, and returns their doc or {@link DocTable#NONE}. */
  int remove(long serial) {
    Taken taken = bySerial.remove(serial);
    if (taken == null) {
      return DocTable.NONE;
    }
    byDoc.remove(taken.doc);
    taken.notes.notes().forEach(note -> byId.remove(note.id()));
    return taken.doc;
  }

  @Nullable Taken on(int doc) {
    return byDoc.isEmpty() ? null : byDoc.get(doc);
  }

  @Nullable Taken withSerial(long serial) {
    return bySerial.get(serial);
  }

  /** Returns whether the notes on a doc hold all of it that a request may need. */
  boolean speakFor(int doc) {
    Taken taken = on(doc);
    return taken != null && taken.notes.isComplete();
  }

  /** Returns the rows of the notes on a doc. */
  List<Row> rowsOn(int doc) {
    Taken taken = on(doc);
    return taken == null ? List.of() : taken.noted;
  }

  /** Returns the notes that cannot hold beside one, earlier or later. */
  Stream<Row> inConflictWith(Note note) {
    return conflicts.getOrDefault(note.id(), List.of()).stream()
        .map(byId::get)
        .filter(Objects::nonNull);
  }

  boolean isEmpty() {
    return byId.isEmpty();
  }

  long weight() {
    return (long) MESSAGE_BYTES * byDoc.size()
        + (long) NOTE_BYTES * byId.size()
        + postings.weight();
  }
}
