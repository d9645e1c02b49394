import _thread

done = _thread.allocate_lock()
done.acquire()


def work():
    done.release()  # @work


_thread.start_new_thread(work, ())
done.acquire()
