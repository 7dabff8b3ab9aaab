package dev.engram4j.benchmarks.speed;

import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.benchmarks.speed.ChatText.Exchange;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RaceTest {
  @Test
  void everyContenderGetsEachExchangeOnceAndTheWarmUpIsNotCounted() throws InterruptedException {
    List<Exchange> exchanges =
        IntStream.rangeClosed(1, 40).mapToObj(i -> new Exchange("" + i, "")).toList();
    List<Exchange> seen = new ArrayList<>();
    Race race = new Race();
    Samples millis = race.enter(exchange -> Long.parseLong(exchange.question()) * 1_000_000);
    race.enter(exchange -> seen.add(exchange) ? 1 : 0);

    race.run(exchanges);

    assertThat(seen).isEqualTo(exchanges);
    assertThat(millis.p50()).isEqualTo(30);
    assertThat(millis.p95()).isEqualTo(39);
  }
}
