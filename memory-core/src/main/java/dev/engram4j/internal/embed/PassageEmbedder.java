package dev.engram4j.internal.embed;

import dev.engram4j.EngramException;
import dev.engram4j.internal.support.Batches;
import dev.engram4j.internal.support.Clip;
import dev.engram4j.spi.Embedder;
import dev.engram4j.spi.Embedding;
import dev.engram4j.spi.Embedding.Span;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Embeds the passages of texts with a framework's model, which gives one vector for each. */
public final class PassageEmbedder implements Embedder {
  /** About 128 tokens of English, which is all that the smallest models read. */
  private static final int PASSAGE_CHARS = 500;

  /** Within every provider's limit on one request. */
  private static final int BATCH = 64;

  private record Passage(int text, int start, int end) {}

  private final String id;
  private final boolean isInProcess;
  private final Function<List<String>, List<float[]>> model;

  /** Takes a model that throws {@link EngramException} when it fails. */
  public PassageEmbedder(
      String id, Function<List<String>, List<float[]>> model, boolean isInProcess) {
    this.isInProcess = isInProcess;
    this.id = id;
    this.model = model;
  }

  @Override
  public String id() {
    return id;
  }

  @Override
  public boolean isInProcess() {
    return isInProcess;
  }

  @Override
  public List<Embedding> embed(List<String> texts) {
    List<Passage> passages = new ArrayList<>();
    List<List<Span>> spans = new ArrayList<>();
    for (int i = 0; i < texts.size(); i++) {
      passages.addAll(split(i, texts.get(i)));
      spans.add(new ArrayList<>());
    }
    for (List<Passage> batch : Batches.of(passages, BATCH)) {
      List<float[]> vectors =
          vectors(
              batch.stream().map(p -> texts.get(p.text()).substring(p.start(), p.end())).toList());
      for (int i = 0; i < batch.size(); i++) {
        Passage passage = batch.get(i);
        spans.get(passage.text()).add(Span.of(passage.start(), passage.end(), vectors.get(i)));
      }
    }
    return spans.stream().map(found -> Embedding.of(found, List.of())).toList();
  }

  private List<float[]> vectors(List<String> passages) {
    List<float[]> vectors = model.apply(passages);
    if (vectors.size() != passages.size()) {
      throw EngramException.permanent(
          "The embedding model %s returned %s vectors for %s texts."
              .formatted(id, vectors.size(), passages.size()),
          null);
    }
    return vectors;
  }

  /** Leaves out passages with nothing to read, on which some models throw. */
  private static List<Passage> split(int index, String text) {
    List<Passage> passages = new ArrayList<>();
    int start = 0;
    while (start < text.length()) {
      int end = endOfPassage(text, start);
      if (text.substring(start, end).codePoints().anyMatch(Character::isLetterOrDigit)) {
        passages.add(new Passage(index, start, end));
      }
      start = end;
    }
    return passages;
  }

  private static int endOfPassage(String text, int start) {
    int limit = start + PASSAGE_CHARS;
    if (limit >= text.length()) {
      return text.length();
    }
    for (int end = limit; end > start + PASSAGE_CHARS / 2; end--) {
      if (Character.isWhitespace(text.charAt(end - 1))) {
        return end;
      }
    }
    return Clip.boundary(text, limit);
  }
}
