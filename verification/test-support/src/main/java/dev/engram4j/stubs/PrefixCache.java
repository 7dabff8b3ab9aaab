package dev.engram4j.stubs;

import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Anthropic's prompt cache. A request writes one entry at each of its breakpoints, and reads the
 * longest entry that ends within twenty blocks before one. Entries do not expire here.
 */
final class PrefixCache {
  private static final int LOOKBACK_BLOCKS = 20;

  /** About 1,024 tokens, below which nothing is cached. */
  private static final int MIN_CHARS = 4_096;

  private final Set<List<PromptBlock>> entries = new HashSet<>();
  private long historyRead;

  synchronized void serve(List<PromptBlock> prompt, List<Integer> breakpoints) {
    int hit = 0;
    for (int breakpoint : breakpoints) {
      for (int end = breakpoint + 1; end > Math.max(hit, breakpoint + 1 - LOOKBACK_BLOCKS); end--) {
        if (entries.contains(prompt.subList(0, end))) {
          hit = end;
        }
      }
    }
    historyRead += chars(prompt.stream().limit(hit).filter(PromptBlock::isHistory).toList());
    breakpoints.stream()
        .map(breakpoint -> List.copyOf(prompt.subList(0, breakpoint + 1)))
        .filter(prefix -> chars(prefix) >= MIN_CHARS)
        .forEach(entries::add);
  }

  synchronized long historyRead() {
    return historyRead;
  }

  private static long chars(List<PromptBlock> blocks) {
    return blocks.stream().mapToLong(block -> block.json().toString().length()).sum();
  }
}
