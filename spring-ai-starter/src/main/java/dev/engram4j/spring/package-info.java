/**
 * Long-term memory for Spring AI. Under Spring Boot the dependency is enough: a call gains memory
 * by passing the advisor parameters of {@link dev.engram4j.spring.EngramParams}.
 */
@NullMarked
package dev.engram4j.spring;

import org.jspecify.annotations.NullMarked;
