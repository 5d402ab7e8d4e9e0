#if 1
#error not for this platform
#endif
