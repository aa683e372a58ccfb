// The library of usual templates, cut down to what the tests' programs use.
inline void usual() { falsework::fw_take<vector<int>>(0), falsework::fw_result(); }
