package dev.engram4j.internal.recall;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Comparator;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TopKTest {
  @Test
  void keepsWhatSortingWould() {
    Random random = new Random(1);
    for (int round = 0; round < 300; round++) {
      float[] scores = new float[random.nextInt(60)];
      int capacity = 1 + random.nextInt(20);
      TopK best = new TopK(capacity);
      for (int number = 0; number < scores.length; number++) {
        scores[number] = (random.nextInt(21) - 10) / 4f;
        best.offer(number, scores[number]);
      }

      int[] expected =
          IntStream.range(0, scores.length)
              .boxed()
              .sorted(
                  Comparator.<Integer>comparingDouble(n -> scores[n])
                      .thenComparing(n -> n)
                      .reversed())
              .limit(capacity)
              .mapToInt(n -> n)
              .toArray();
      assertThat(best.numbers()).isEqualTo(expected);
      assertThat(best.bar())
          .isEqualTo(
              scores.length < capacity ? Float.NEGATIVE_INFINITY : scores[expected[capacity - 1]]);
    }
  }
}
