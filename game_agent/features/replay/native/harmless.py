"""The functions that only compute, read, or write to what is open already."""

import re
from functools import cache

_OF_RUNTIMES = (
    r"Py.*|Z(?!w).*|\?.*|cxa_.*|gxx_personality.*|gcc_personality.*|Unwind_.*|ITM_.*|gmon_start__|Jv_RegisterClasses",
    "stack_chk_.*|tls_get_addr|tlv_.*|dyld_stub_binder|chkstk.*|dynamic_cast|assert.*|errno.*|error|ctype_.*",
    "libc_single_threaded|register_atfork|DefaultRuneLocale|maskrune|(GOMP|omp|kmpc|vcomp)_.*|[a-z]+[dstx][cfi][23]",
)
_OF_C = (
    "(m|c|re|v)alloc|free|reallocarray|(posix_)?memalign|aligned_(m?alloc|free)|malloc_.*|[sb]brk",
    "m(un|re)?map|mprotect|madvise|w?mem.*|(explicit_)?b(zero|copy|cmp)|(str|stp|wcs|mbs?r?to|wcr?to).*|[bw]c?to.*",
    "isw?(al(num|pha)|ascii|atty|blank|cntrl|x?digit|graph|lower|print|punct|space|upper)|tow?(lower|upper)",
    "(isoc(99|23)_)?(v?(f|s|sn|as|d)?w?(print|scan)f|strto.*)|ato(i|f|ll?)|qsort(_r)?|bsearch|ffsl*|[hn]to[hn][ls]",
    "c?(a?(sin|cos|tan)h?|atan2|sincos|exp(2|10|m1)?|log(2|10|1p|b)?|pow|sqrt|cbrt|hypot|abs|arg)[fl]?(_finite)?",
    "(floor|ceil|trunc|l*round|l*rint|nearbyint|fabs|fmod|modf|frexp|ldexp|scalbl?n|ilogb|erfc?|[lt]gamma)[fl]?",
    "(fmin|fmax|fma|fdim|copysign|nextafter|remainder|remquo|nan|isnan|isinf|finite|fpclassify|signbit)[fl]?",
    "l+abs|l*div|fe(get|set|clear|test|raise|hold|update).*|s?rand(om)?(_r)?|[dlms]rand48|arc4random.*",
    "getrandom|getentropy|(secure_)?getenv|environ|get(e?[ug]id|p?pid|tid|cwd|pagesize|auxval|rusage|rlimit)",
    "sysconf|uname|get_nprocs|sched_(yield|getaffinity|getcpu|cpucount)|(set|new|use|free)locale|localeconv",
    "nl_langinfo|time|clock|clock_(get.*|nanosleep)|gettimeofday|(gm|local|mk|diff|c|asc)time(_r)?|tzset",
    "(u|nano)?sleep|mach_(absolute_time|timebase_info)|pthread_(?!kill|sigqueue).*|sem_(?!open|unlink).*",
    "abort|exit|atexit|raise|signal|sig(action|altstack|procmask|.*set)|(sig)?(set|long)jmp|dl(addr|_iterate_phdr)",
    "std(in|out|err)p?|f?(get|put)[cs](_unlocked)?|(get|put)char|ungetc|getline|getdelim|perror|setv?buf",
    "f(read|write|flush|close|seeko?|tello?|eof|error|ileno|dopen)|clearerr|rewind|p?(read|write)v?|lseek|close",
    "[fl]?x?stat(at|x|v?fs)?|access|realpath|readlink(at)?|(open|read|close)dir|(base|dir)name",
    "xpg_strerror_r|p?poll",
)
_OF_WINDOWS = (
    "Get(?!ProcAddress|TempFileName)[A-Z].*|Rtl(Capture|Lookup|Virtual|Unwind|PcTo|GetVersion|NtStatus).*",
    "(Is|Query|Enum|Monitor|Heap|Virtual|Tls|Fls|Interlocked|Sleep|Wake|LCMap|CompareString)[A-Za-z0-9]*",
    "wsetlocale|(un)?lock_locales|(lc_.*|mb_cur_max|pctype)_func|uncaught_exceptions?",
    ".*(CriticalSection|SRWLock|ConditionVariable|SListHead|DPIAware|DpiAwareness|AppUserModelID|InitOnce).*",
    "SetLastError|(Set)?UnhandledExceptionFilter|DisableThreadLibraryCalls|(En|De)codePointer|CloseHandle",
    "MultiByteToWideChar|WideCharToMultiByte|time(Begin|End)Period|timeGetTime|BCryptGenRandom|ProcessPrng",
    "TerminateProcess",  # every library has it for its own end, and another's handle takes OpenProcess
    "initterm(_e)?|cexit|seh_filter_dll|.*_onexit_.*|crt_.*|(configure|initialize)_narrow_.*|acrt_iob_func",
    "stdio_common_.*|std_.*|C_specific_handler|Cxx.*|current_exception.*|invalid_parameter.*|purecall|callnewh",
)
_OF_GRAPHICS = ("glu?[A-Z].*|SDL_(Get.*|SetHint.*)",)


def is_harmless(function: str) -> bool:
    return bool(_pattern().fullmatch(function))


@cache
def _pattern() -> re.Pattern[str]:
    return re.compile(
        f"_*({'|'.join((*_OF_RUNTIMES, *_OF_C, *_OF_WINDOWS, *_OF_GRAPHICS))})(64)?(_chk|_s|_l)?"
    )
