package dev.engram4j.spi;

import java.util.List;

/**
 * Orders the memories that a recall has shortlisted, as a cross-encoder or a rerank service does.
 *
 * <p>It is called at most once for a recall, on the library's own threads, and is interrupted when
 * nobody waits for it any more. If it fails or is late, the recall keeps its own order. It is then
 * probed with a text of the library's own until it answers. Implementations are thread-safe, and
 * must not call the memory.
 */
@FunctionalInterface
public interface Reranker {
  /**
   * Returns a score for each text, in the order of the texts. Higher is better, on any scale. Only
   * their order counts, so no score drops a memory.
   *
   * @param query what was asked, in at most 1,000 characters; never blank
   * @param texts at most 100 distinct texts, each of at most 1,000 characters; none is blank
   * @throws RuntimeException of any kind, if the call fails
   */
  List<Double> score(String query, List<String> texts);
}
