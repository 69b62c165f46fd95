/**
 * The relay. It works on Netty's {@code EpollIoHandle}, since epoll Channels lose data after a
 * half-close and cost more for each connection. Both sockets of a connection belong to one event
 * loop, so nothing on the data path takes a lock.
 */
@NullMarked
package dev.joingate.proxy;

import org.jspecify.annotations.NullMarked;
