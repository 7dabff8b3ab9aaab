/** Limits on input, the rules of scopes, threads, time limits, circuit breakers and listeners. */
@NullMarked
package dev.engram4j.internal.support;

import org.jspecify.annotations.NullMarked;
