package dev.engram4j.durability;

import java.util.function.UnaryOperator;

/** What an operation does to a {@link Model}. One with two commits can be overtaken in between. */
interface Effect {
  Effect NONE = of(UnaryOperator.identity());

  Model apply(Model before, UnaryOperator<Model> meanwhile);

  default Model apply(Model before) {
    return apply(before, UnaryOperator.identity());
  }

  /** Returns the effect of a single commit. */
  static Effect of(UnaryOperator<Model> change) {
    return (before, meanwhile) -> change.apply(meanwhile.apply(before));
  }
}
