package dev.engram4j.internal.embed;

/** An area of life. Two sentences of one area may bear on each other without sharing a word. */
public enum Area {
  HOME,
  WORK,
  PARTNER,
  FAMILY,
  HEALTH,
  FOOD,
  BELIEF,
  MONEY,
  TRANSPORT,
  STUDY,
  PETS,
  TECH,
  LEISURE,
  STYLE,
  PLAN,
  /** A subscription or a membership. */
  ACCOUNT,
  /** A fault or a complaint, and its outcome. */
  TROUBLE
}
