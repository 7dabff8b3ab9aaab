package dev.engram4j.internal.recall;

import dev.engram4j.internal.embed.Calibration;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.Note;
import dev.engram4j.internal.store.format.Notes;
import dev.engram4j.internal.text.ParsedMessage;
import dev.engram4j.internal.text.Range;
import dev.engram4j.internal.text.Sentence;
import dev.engram4j.internal.text.Trait;
import dev.engram4j.internal.text.Word;
import dev.engram4j.internal.text.Words;
import java.util.ArrayList;
import java.util.List;

/** Makes the rows of a {@link StatementTable} for one message, numbered from a first number on. */
final class StatementRows {
  /** An answer with more words than this, or with an "I", makes sense without its question. */
  private static final int BARE_WORDS = 8;

  /** The same for a note, since a model quotes what makes sense alone if it can. */
  private static final int BARE_NOTE_WORDS = 4;

  private StatementRows() {}

  /** Returns a row for each sentence that says something, given the assistant's message before. */
  static List<Row> of(
      List<Sentence> said,
      Episode episode,
      String before,
      int doc,
      int first,
      Calibration calibration) {
    List<Row> rows = new ArrayList<>();
    boolean isEvent = StatementSplitter.isEvent(episode);
    Range question =
        said.isEmpty() || isEvent ? null : StatementSplitter.questionIn(before).orElse(null);
    for (Sentence statement : said) {
      List<Word> words = statement.words();
      boolean isBare =
          question != null
              && statement.equals(said.get(0))
              && !statement.asks()
              && words.size() <= BARE_WORDS
              && words.stream().noneMatch(word -> word.is(Trait.SELF));
      boolean saysSomething =
          isBare
              ? !words.stream().allMatch(word -> word.is(Trait.ASSENT))
              : !words.stream().allMatch(word -> word.is(Trait.STOP) || word.is(Trait.ASSENT));
      if (saysSomething) {
        var cut = new Row.Cut(statement.range(), isEvent, statement.asks(), question, isBare);
        rows.add(
            new Row(
                first + rows.size(),
                doc,
                cut,
                sentenceOf(episode.text(), words, cut, before, calibration)));
      }
    }
    return rows;
  }

  /** Reads the sentence of a row whose cut is known. The message before is empty if it is gone. */
  static SentenceFeatures sentenceOf(
      String text, Row.Cut cut, String before, Calibration calibration) {
    List<Word> words = new Sentence(ParsedMessage.of(text), cut.range()).words();
    return sentenceOf(text, words, cut, before, calibration);
  }

  private static SentenceFeatures sentenceOf(
      String text, List<Word> words, Row.Cut cut, String before, Calibration calibration) {
    Range question = cut.isBare() && !before.isEmpty() ? cut.question() : null;
    List<Word> asked = question == null ? List.of() : Words.of(question.of(before));
    return new SentenceFeatures(text, words, asked, calibration);
  }

  /** Returns a row for each note on a text, given the rows that the rules made of it. */
  static List<Row> of(
      Notes taken, String text, List<Row> ruled, int doc, int first, Calibration calibration) {
    ParsedMessage message = ParsedMessage.of(text);
    List<Row> rows = new ArrayList<>();
    for (Note note : taken.notes()) {
      int start = text.indexOf(note.quote());
      Sentence quote = new Sentence(message, new Range(start, start + note.quote().length()));
      List<Word> words = quote.words();
      List<Row> under = ruled.stream().filter(row -> row.range().overlaps(quote.range())).toList();
      Range question = under.isEmpty() ? null : under.get(0).question();
      boolean isBare =
          under.size() == 1 && under.get(0).isBare() && words.size() <= BARE_NOTE_WORDS;
      // The same bare answer to another question is another statement, as its cues show.
      List<Word> asked = isBare ? Words.of(note.cueLines()) : List.of();
      var sentence = new SentenceFeatures(text, words, asked, calibration, new NoteFeatures(note));
      var cut = new Row.Cut(quote.range(), false, quote.asks(), question, isBare);
      rows.add(new Row(first + rows.size(), doc, cut, sentence));
    }
    return rows;
  }
}
