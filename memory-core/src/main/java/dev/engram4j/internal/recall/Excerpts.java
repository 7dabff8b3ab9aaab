package dev.engram4j.internal.recall;

import dev.engram4j.internal.embed.TokenSigns;
import dev.engram4j.internal.embed.Vectors;
import dev.engram4j.internal.support.Clip;
import dev.engram4j.internal.text.ParsedMessage;
import dev.engram4j.internal.text.Sentence;
import dev.engram4j.internal.text.Word;
import dev.engram4j.internal.text.Words;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Cuts a long text down to the passage that bears most on the question. */
final class Excerpts {

  private static final float LEAST_LIKENESS = 0.3f;

  /** What the nearest passage is worth, beside terms whose weights add up to one. */
  private static final float PASSAGE_WEIGHT = 0.2f;

  /** So much text before a place is enough to tell whether a sentence starts there. */
  private static final int CONTEXT_CHARS = 16;

  private final List<Term> terms;
  private final float @Nullable [] meaning;
  private final Map<Long, Integer> termNumbers = new HashMap<>();
  private final IdentityHashMap<BlockEntry, List<Place>> marks = new IdentityHashMap<>();

  Excerpts(List<Term> terms, float @Nullable [] meaning) {
    this.terms = terms;
    this.meaning = meaning;
    for (int t = 0; t < terms.size(); t++) {
      termNumbers.put(terms.get(t).word().term(), t);
      termNumbers.putIfAbsent(terms.get(t).word().beginning(), t);
    }
    termNumbers.remove(0L);
  }

  /** Returns a line's text, or about so many characters of it around its best match. */
  String best(BlockEntry line, int chars) {
    String text = line.memory().text();
    if (text.length() <= chars) {
      return text;
    }
    List<Place> found = marks.computeIfAbsent(line, this::mark);
    int reach = chars * 2 / 3;
    int from = 0;
    int to = 0;
    float most = 0;
    float[] weights = new float[terms.size() + 1];
    for (int i = 0; i < found.size(); i++) {
      Arrays.fill(weights, 0);
      float sum = 0;
      for (int j = i; j < found.size() && found.get(j).at() - found.get(i).at() <= reach; j++) {
        Place mark = found.get(j);
        sum += Math.max(0, mark.weight() - weights[mark.term()]);
        weights[mark.term()] = Math.max(weights[mark.term()], mark.weight());
        if (sum > most + 1e-6) {
          most = sum;
          from = found.get(i).at();
          to = mark.at();
        }
      }
    }
    int slack = chars - (to - from);
    return Clip.passage(
        text, startNear(text, Math.min(from - slack / 2, text.length() - chars), from), chars);
  }

  /** Returns a text, or about so many characters up to its end. */
  static String ending(String text, int chars) {
    int from = text.length() - chars;
    return from <= 0 ? text : Clip.passage(text, startNear(text, from, from + chars / 2), chars);
  }

  private List<Place> mark(BlockEntry line) {
    List<Place> found = new ArrayList<>();
    for (Word word : Words.of(line.memory().text())) {
      Integer exact = termNumbers.get(word.term());
      Integer t = exact != null ? exact : termNumbers.get(word.beginning());
      if (t != null) {
        found.add(new Place(word.start(), t, terms.get(t).weight() * (exact != null ? 1 : 0.4f)));
      }
    }
    Vectors vectors = line.vectors();
    if (vectors != null) {
      markSimilarWords(vectors.tokens(), found);
      markNearestPassage(vectors, found);
    }
    found.removeIf(mark -> mark.at() >= line.memory().text().length());
    found.sort(Comparator.comparingInt(Place::at));
    return found;
  }

  private void markSimilarWords(TokenSigns text, List<Place> found) {
    for (int t = 0; t < terms.size(); t++) {
      Term term = terms.get(t);
      int token = term.firstToken();
      int nearest = token < term.endToken() ? text.nearest(term.tokens(), token) : -1;
      float likeness = nearest < 0 ? 0 : text.cosine(nearest, term.tokens(), token);
      if (likeness >= LEAST_LIKENESS) {
        found.add(new Place(text.start(nearest), t, term.weight() * likeness));
      }
    }
  }

  private void markNearestPassage(Vectors vectors, List<Place> found) {
    if (meaning == null || meaning.length != vectors.dimensions() || vectors.passages() < 2) {
      return;
    }
    int nearest = vectors.nearestPassage(meaning);
    int middle = (vectors.start(nearest) + vectors.end(nearest)) / 2;
    found.add(new Place(middle, terms.size(), PASSAGE_WEIGHT));
  }

  /** Returns the first start of a sentence in a range, or else of a word, or else the range's. */
  private static int startNear(String text, int earliest, int latest) {
    if (earliest <= 0) {
      return 0;
    }
    int from = Math.max(0, earliest - CONTEXT_CHARS);
    String around = text.substring(from, Math.min(text.length(), latest + 1));
    for (Sentence sentence : ParsedMessage.of(around).sentences()) {
      if (from + sentence.range().start() >= earliest) {
        return from + sentence.range().start();
      }
    }
    int space = around.indexOf(' ', earliest - from - 1);
    return space >= 0 && from + space < latest ? from + space + 1 : Clip.boundary(text, earliest);
  }

  /** A place in a text that matches a term. */
  private record Place(int at, int term, float weight) {}
}
