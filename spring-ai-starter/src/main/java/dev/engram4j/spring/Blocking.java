package dev.engram4j.spring;

import java.util.function.Supplier;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Keeps the memory's blocking calls off event loops. */
final class Blocking {
  private Blocking() {}

  static <T> Mono<T> get(Supplier<T> work) {
    return Mono.fromSupplier(work).subscribeOn(Schedulers.boundedElastic());
  }

  static <T> Mono<T> run(Runnable work) {
    return Mono.<T>fromRunnable(work).subscribeOn(Schedulers.boundedElastic());
  }
}
