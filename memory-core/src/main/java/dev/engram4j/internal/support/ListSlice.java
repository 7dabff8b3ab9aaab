package dev.engram4j.internal.support;

import dev.engram4j.Slice;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The implementation of {@link Slice}. */
public record ListSlice<T>(List<T> items, Optional<String> next) implements Slice<T> {
  /** Takes up to one item more than a page holds, each with the cursor that follows it. */
  public static <T> Slice<T> of(List<Map.Entry<String, T>> found, int limit) {
    return new ListSlice<>(
        found.stream().limit(limit).map(Map.Entry::getValue).toList(),
        found.size() > limit ? Optional.of(found.get(limit - 1).getKey()) : Optional.empty());
  }
}
