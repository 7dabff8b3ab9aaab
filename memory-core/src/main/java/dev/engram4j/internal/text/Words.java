package dev.engram4j.internal.text;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.LowerCaseFilter;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.cjk.CJKBigramFilter;
import org.apache.lucene.analysis.cjk.CJKWidthFilter;
import org.apache.lucene.analysis.miscellaneous.ASCIIFoldingFilter;
import org.apache.lucene.analysis.standard.StandardTokenizer;
import org.apache.lucene.analysis.tokenattributes.CharTermAttribute;
import org.apache.lucene.analysis.tokenattributes.OffsetAttribute;
import org.apache.lucene.analysis.tokenattributes.TypeAttribute;
import org.jspecify.annotations.Nullable;
import org.tartarus.snowball.ext.EnglishStemmer;

/**
 * Splits text into words without knowing its language, and regardless of the default locale.
 *
 * <p>Scripts written without spaces become overlapping pairs of characters. Other words are stemmed
 * as English, and also keep their {@linkplain Word#beginning beginning}.
 */
public final class Words {
  private static final int BEGINNING_LETTERS = 5;
  private static final long TERM_SEED = 0xcbf29ce484222325L;
  private static final long BEGINNING_SEED = 0x9e3779b97f4a7c15L;
  private static final int ALL_CJK =
      CJKBigramFilter.HAN
          | CJKBigramFilter.HIRAGANA
          | CJKBigramFilter.KATAKANA
          | CJKBigramFilter.HANGUL;
  private static final String UNSPACED =
      StandardTokenizer.TOKEN_TYPES[StandardTokenizer.SOUTHEAST_ASIAN];
  private static final String SPACED = StandardTokenizer.TOKEN_TYPES[StandardTokenizer.ALPHANUM];

  /** Accents, the vowel points of Hebrew and Arabic, and invisible characters. */
  private static final Pattern OPTIONAL_MARKS =
      Pattern.compile("[\\u0300-\\u036f\\u0591-\\u05c7\\u064b-\\u0652\\p{Cf}]");

  // Only classes that Lucene 9 and 10 have in common, since the application may bring either.
  private static final Analyzer ANALYZER =
      new Analyzer() {
        @Override
        protected TokenStreamComponents createComponents(String field) {
          StandardTokenizer source = new StandardTokenizer();
          TokenStream folded =
              new ASCIIFoldingFilter(new LowerCaseFilter(new CJKWidthFilter(source)));
          return new TokenStreamComponents(source, new CJKBigramFilter(folded, ALL_CJK, true));
        }
      };

  /** Stemming is half the cost of indexing. Entries are immutable, so threads may race on them. */
  private static final @Nullable Stem[] STEMS = new Stem[8_192];

  private final List<Word> words = new ArrayList<>();
  private final EnglishStemmer stemmer = new EnglishStemmer();

  private Words() {}

  /** Returns the words of a text in order, stop words included. */
  public static List<Word> of(String text) {
    Words found = new Words();
    // Lucene's tokenizer drops its whole last buffer if that ends in half a surrogate pair.
    boolean cutShort = !text.isEmpty() && Character.isHighSurrogate(text.charAt(text.length() - 1));
    try (TokenStream tokens = ANALYZER.tokenStream("", cutShort ? text + " " : text)) {
      CharTermAttribute term = tokens.addAttribute(CharTermAttribute.class);
      OffsetAttribute offset = tokens.addAttribute(OffsetAttribute.class);
      TypeAttribute type = tokens.addAttribute(TypeAttribute.class);
      tokens.reset();
      while (tokens.incrementToken()) {
        if (type.type().equals(UNSPACED)) {
          found.addPairs(term.buffer(), term.length(), offset.startOffset());
          continue;
        }
        if (type.type().equals(SPACED) && !isAscii(term)) {
          String decomposed = Normalizer.normalize(term, Normalizer.Form.NFD);
          term.setEmpty().append(OPTIONAL_MARKS.matcher(decomposed).replaceAll(""));
        }
        found.addToken(term.buffer(), term.length(), offset.startOffset(), offset.endOffset());
        found.addWithSymbols(text, term, offset.startOffset(), offset.endOffset());
      }
      tokens.end();
    } catch (IOException e) {
      throw new UncheckedIOException("Reading a string cannot fail.", e);
    }
    return found.words;
  }

  private void addToken(char[] token, int length, int start, int end) {
    int from = 0;
    int to = length;
    for (int i = 1; i < to - 1; i++) {
      if (token[i] != '\'') {
        continue;
      }
      if (i == length - 2 && token[i - 1] == 'n' && token[i + 1] == 't') {
        // "Don't", "won't" and the like are all stop words.
        addUnstemmed(token, 0, length, start, end, Trait.STOP.bit());
        return;
      }
      // The word follows the apostrophe in "l'école", and precedes it in "Ann's" and "Ankara'da".
      if (i <= 2 && length - i > 3) {
        from = i + 1;
      } else {
        to = i;
      }
    }
    add(token, from, to, start, end, 0);
    int piece = from;
    for (int i = from; i <= to; i++) {
      if (i == to ? piece > from : joinsPieces(token, i, from)) {
        if (i - piece > 1) {
          add(token, piece, i, start, end, Trait.PIECE.bit());
        }
        piece = i + 1;
      }
    }
  }

  /**
   * Adds a word once more, together with the symbols that change its meaning. So "$500" is found by
   * "500", yet differs from "€500", as "C++" does from "C#" and "-18" from "18".
   */
  private void addWithSymbols(String text, CharSequence term, int start, int end) {
    String symbols =
        Character.isDigit(text.charAt(start))
            ? aroundNumber(text, start, end)
            : afterName(text, start, end);
    if (!symbols.isEmpty()) {
      char[] marked = (term + symbols.replace('−', '-')).toCharArray();
      addUnstemmed(marked, 0, marked.length, start, end, Trait.PIECE.bit());
    }
  }

  /** Returns a number's sign and its currency or percent sign, on whichever side that stands. */
  private static String aroundNumber(String text, int start, int end) {
    int before = start - (charAt(text, start - 1) == ' ' ? 2 : 1);
    int after = end + (charAt(text, end) == ' ' ? 1 : 0);
    String unit = "";
    int sign = start - 1;
    if (isCurrency(charAt(text, before)) && !Character.isDigit(charAt(text, before - 1))) {
      unit = String.valueOf(text.charAt(before));
      sign = before - 1;
    } else if ((isCurrency(charAt(text, after)) && !Character.isDigit(charAt(text, after + 1)))
        || charAt(text, after) == '%') {
      unit = String.valueOf(text.charAt(after));
    }
    // Between two words or numbers, as in "10-18", a dash is no sign.
    boolean signed =
        "-−<>≤≥±".indexOf(charAt(text, sign)) >= 0
            && " \t\n(=:".indexOf(charAt(text, sign - 1)) >= 0;
    return signed ? text.charAt(sign) + unit : unit;
  }

  /** Returns the end of "C++", "F#" or "A-". Only a short name takes a minus, unlike "pre- and". */
  private static String afterName(String text, int start, int end) {
    int to = end;
    while (to < end + 2 && "+#♯♭".indexOf(charAt(text, to)) >= 0) {
      to++;
    }
    if (to == end && end - start <= 2 && "-−".indexOf(charAt(text, to)) >= 0) {
      to++;
    }
    // "C++17" keeps its symbols, whereas those of "a+b" and "B-52" join two words.
    boolean joins = to - end == 1 && Character.isLetterOrDigit(charAt(text, to));
    return to == end || joins ? "" : text.substring(end, to);
  }

  private static boolean isCurrency(char c) {
    return Character.getType(c) == Character.CURRENCY_SYMBOL;
  }

  /** Returns a space for an index past either end. */
  private static char charAt(String text, int index) {
    return index >= 0 && index < text.length() ? text.charAt(index) : ' ';
  }

  private static boolean joinsPieces(char[] token, int i, int from) {
    return token[i] == '_'
        || ((token[i] == '.' || token[i] == ':') && i > from && Character.isLetter(token[i - 1]));
  }

  private void add(char[] token, int from, int to, int start, int end, int given) {
    int length = to - from;
    int letters = 0;
    int digits = 0;
    for (int i = from; i < to; i++) {
      letters += Character.isLetter(token[i]) ? 1 : 0;
      digits += Character.isDigit(token[i]) ? 1 : 0;
    }
    int traits = given | Trait.listedFor(token, from, length);
    traits |= length > 0 && token[from] > 127 ? Trait.OTHER_SCRIPT.bit() : 0;
    if (digits > 0) {
      traits |= letters > 0 && !Character.isDigit(token[from]) ? Trait.CODE.bit() : 0;
      traits |= Character.isDigit(token[from]) ? Trait.NUMBER.bit() : 0;
    }
    if (digits > 0 || letters < 3 || Trait.STOP.in(traits)) {
      addUnstemmed(token, from, to, start, end, traits);
      return;
    }
    long beginning =
        length < BEGINNING_LETTERS
            ? 0
            : hash(BEGINNING_SEED, token, from, from + BEGINNING_LETTERS);
    words.add(new Word(stemOf(token, from, to), beginning, start, end, traits));
  }

  private void addUnstemmed(char[] token, int from, int to, int start, int end, int traits) {
    words.add(new Word(hash(TERM_SEED, token, from, to), 0, start, end, traits));
  }

  private long stemOf(char[] token, int from, int to) {
    long word = hash(TERM_SEED, token, from, to);
    int at = (Long.hashCode(word) >>> 1) % STEMS.length;
    Stem known = STEMS[at];
    if (known == null || known.word() != word) {
      stemmer.setCurrent(Arrays.copyOfRange(token, from, to), to - from);
      stemmer.stem();
      long term = hash(TERM_SEED, stemmer.getCurrentBuffer(), 0, stemmer.getCurrentBufferLength());
      known = new Stem(word, term);
      STEMS[at] = known;
    }
    return known.term();
  }

  /** Adds each two neighbouring letters, with their marks, of Thai, Lao, Khmer or Burmese. */
  private void addPairs(char[] run, int length, int start) {
    int from = 0;
    int to;
    do {
      int second = afterLetter(run, from, length);
      to = afterLetter(run, second, length);
      addUnstemmed(run, from, to, start + from, start + to, Trait.OTHER_SCRIPT.bit());
      from = second;
    } while (to < length);
  }

  private static int afterLetter(char[] run, int from, int length) {
    int i = Math.min(from + 1, length);
    while (i < length && Character.getType(run[i]) == Character.NON_SPACING_MARK) {
      i++;
    }
    return i;
  }

  private static boolean isAscii(CharSequence token) {
    for (int i = 0; i < token.length(); i++) {
      if (token.charAt(i) > 127) {
        return false;
      }
    }
    return true;
  }

  /** FNV-1a, made odd so that 0 can mean no term. */
  private static long hash(long seed, char[] chars, int from, int to) {
    long hash = seed;
    for (int i = from; i < to; i++) {
      hash = (hash ^ chars[i]) * 0x100000001b3L;
    }
    return (hash << 1) | 1;
  }

  private record Stem(long word, long term) {}

  /** Returns the terms of a text in order, without those of stop words. */
  public static LongStream termsOf(String text) {
    return of(text).stream().filter(word -> !word.is(Trait.STOP)).mapToLong(Word::term);
  }

  /** Returns whether a text holds a phrase, in any case. */
  public static boolean mentions(String text, String phrase) {
    return text.toLowerCase(Locale.ROOT).contains(phrase.toLowerCase(Locale.ROOT));
  }
}
