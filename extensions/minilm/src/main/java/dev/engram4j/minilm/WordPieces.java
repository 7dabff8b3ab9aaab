package dev.engram4j.minilm;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.io.InputStream;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * BERT's uncased tokenizer, keeping each piece's place in the original text.
 *
 * <p>It differs from Hugging Face's in one way, on purpose: text that spells a control mark, such
 * as {@code [SEP]}, is plain text here.
 */
final class WordPieces {
  static final int UNKNOWN = 100;
  static final int START_MARK = 101;
  static final int END_MARK = 102;

  private static final int MAX_WORD_CHARS = 100;
  private static final String CONTINUATION = "##";
  private static final Pattern PUNCTUATION = Pattern.compile("\\p{P}");

  private final Map<String, Integer> vocabulary;
  private final int longestPiece;

  private WordPieces(Map<String, Integer> vocabulary) {
    this.vocabulary = vocabulary;
    longestPiece = vocabulary.keySet().stream().mapToInt(String::length).max().orElseThrow();
  }

  /** Reads the vocabulary of a Hugging Face {@code tokenizer.json}. */
  static WordPieces read(InputStream tokenizerJson) throws IOException {
    JsonFactory factory =
        JsonFactory.builder().disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES).build();
    try (JsonParser json = factory.createParser(tokenizerJson)) {
      for (JsonToken token = json.nextToken(); token != null; token = json.nextToken()) {
        if (token == JsonToken.START_OBJECT && "vocab".equals(json.currentName())) {
          Map<String, Integer> vocabulary = new HashMap<>();
          for (String piece = json.nextFieldName(); piece != null; piece = json.nextFieldName()) {
            vocabulary.put(piece, json.nextIntValue(UNKNOWN));
          }
          return new WordPieces(vocabulary);
        }
      }
    }
    throw new IOException("the tokenizer file has no vocabulary");
  }

  /** Returns the pieces of a text, without start and end marks. */
  List<Piece> split(String text) {
    Splitter splitter = new Splitter();
    for (int start = 0; start < text.length(); ) {
      int codePoint = text.codePointAt(start);
      int end = start + Character.charCount(codePoint);
      splitter.accept(codePoint, start, end);
      start = end;
    }
    splitter.endWord();
    return splitter.pieces;
  }

  /** Gathers normalised characters into a word, and at its end looks up its pieces. */
  private final class Splitter {
    final List<Piece> pieces = new ArrayList<>();

    private final int[] word = new int[MAX_WORD_CHARS];
    private final int[] starts = new int[MAX_WORD_CHARS];
    private final int[] ends = new int[MAX_WORD_CHARS];
    private int length;
    private int wordEnd;

    void accept(int codePoint, int start, int end) {
      if (isSpace(codePoint)) {
        endWord();
      } else if (isIgnored(codePoint)) {
        return;
      } else if (codePoint < 0x80) {
        append(codePoint, start, end);
      } else {
        Normalizer.normalize(Character.toString(codePoint), Normalizer.Form.NFD)
            .codePoints()
            .filter(part -> Character.getType(part) != Character.NON_SPACING_MARK)
            .forEach(part -> append(part, start, end));
      }
    }

    private void append(int codePoint, int start, int end) {
      boolean standsAlone = isPunctuation(codePoint) || isHan(codePoint);
      if (standsAlone) {
        endWord();
      }
      if (length < MAX_WORD_CHARS) {
        word[length] = Character.toLowerCase(codePoint);
        starts[length] = start;
        ends[length] = end;
      }
      length++;
      wordEnd = end;
      if (standsAlone) {
        endWord();
      }
    }

    void endWord() {
      int before = pieces.size();
      if (length > MAX_WORD_CHARS || !spell()) {
        pieces.subList(before, pieces.size()).clear();
        pieces.add(new Piece(UNKNOWN, starts[0], wordEnd, true));
      }
      length = 0;
    }

    /** Spells the word with the longest piece at each step, or returns false at a dead end. */
    private boolean spell() {
      for (int from = 0; from < length; ) {
        String prefix = from == 0 ? "" : CONTINUATION;
        int to = Math.min(length, from + longestPiece);
        Integer id;
        while ((id = vocabulary.get(prefix + new String(word, from, to - from))) == null) {
          if (--to == from) {
            return false;
          }
        }
        pieces.add(new Piece(id, starts[from], ends[to - 1], from == 0));
        from = to;
      }
      return true;
    }
  }

  private static boolean isSpace(int c) {
    return c == '\t' || c == '\n' || c == '\r' || Character.isSpaceChar(c);
  }

  private static boolean isIgnored(int c) {
    return switch (Character.getType(c)) {
      case Character.CONTROL, Character.FORMAT, Character.PRIVATE_USE, Character.SURROGATE -> true;
      default -> c == 0xFFFD;
    };
  }

  private static boolean isPunctuation(int c) {
    return c < 0x80
        ? !Character.isLetterOrDigit(c)
        : PUNCTUATION.matcher(Character.toString(c)).matches();
  }

  /** The ranges that the model's own tokenizer treats as one word a character. */
  private static boolean isHan(int c) {
    return (c >= 0x3400 && c <= 0x4DBF)
        || (c >= 0x4E00 && c <= 0x9FFF)
        || (c >= 0xF900 && c <= 0xFAFF)
        || (c >= 0x20000 && c <= 0x2A6DF)
        || (c >= 0x2A700 && c <= 0x2B81F)
        || (c >= 0x2B920 && c <= 0x2CEAF)
        || (c >= 0x2F800 && c <= 0x2FA1F);
  }
}
