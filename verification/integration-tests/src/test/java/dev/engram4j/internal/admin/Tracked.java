package dev.engram4j.internal.admin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.admin.ProgressListener;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;

/** Checks that each stage of a job advances by exactly its total. */
final class Tracked {
  private Tracked() {}

  static <T> T job(Function<ProgressListener, T> job) {
    Map<String, Long> left = new HashMap<>();
    T result = job.apply((stage, done, total) -> left.put(stage, total - done));
    assertThat(left.values()).containsOnly(0L);
    return result;
  }
}
